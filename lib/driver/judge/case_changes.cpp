// The changes of one case, over all the kinds of hardware that run it.
#include "driver/judge/case_changes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

CaseChange change_of(const Shift& shift, const KindSeries& series) {
  return {.sightings = {},
          .first = series.places[shift.first - 1] + 1,
          .likeliest = series.places[shift.is_creep ? shift.first : shift.edge.cut],
          .last = series.places[shift.last],
          .rise = shift.rise(),
          .is_creep = shift.is_creep,
          .is_proven = series.unproven_cut != shift.edge.cut,
          .holds = shift.holds};
}

/// What a kind with too few runs to prove a change shows of it, if that is at least half. Only its
/// runs in the stretch of `places` count, since the case may have changed again outside.
std::optional<Shift> echo_of(const CaseChange& change, Stretch places, const KindSeries& kind,
                             double source_noise) {
  const Stretch level = level_at(kind.cuts, kind.logs.size(), kind.runs_before(change.likeliest));
  const Stretch runs{std::max(level.begin, kind.runs_before(places.begin)),
                     std::min(level.end, kind.runs_before(places.end))};
  const std::size_t first = std::max(kind.runs_before(change.first), runs.begin + 1);
  const std::size_t end = std::min(kind.runs_before(change.last) + 1, runs.end);
  if (first >= end) return std::nullopt;

  Edge expected(kind.logs, runs, first);
  expected.after = expected.before + change.rise;
  const std::vector<double> misfits =
      expected.misfits(kind.logs, std::max(kind.noise, source_noise));
  const auto place = [&](std::size_t run) {
    return misfits.begin() + (std::min(run, expected.runs.end) - expected.runs.begin);
  };
  const Edge edge(kind.logs, runs,
                  first + (std::min_element(place(first), place(end)) - place(first)));
  if (edge.rise() / change.rise < 0.5) return std::nullopt;
  return Shift{edge, edge.before, edge.after, first, end - 1, change.is_creep, change.holds};
}

/// Every run of every kind that shows a step has a say in where it is.
void narrow(CaseChange& change, const std::vector<KindSeries>& kinds, double source_noise) {
  std::vector<double> sums(change.last + 1 - change.first);
  for (const auto& [index, shift] : change.sightings) {
    const KindSeries& kind = kinds[index];
    const Stretch& runs = shift.edge.runs;
    const std::vector<double> misfits =
        shift.edge.misfits(kind.logs, std::max(kind.noise, source_noise));
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += misfits[std::clamp(kind.runs_before(change.first + i), runs.begin, runs.end) -
                         runs.begin];
    }
  }
  const Whereabouts place(sums);
  change.likeliest = change.first + place.likeliest;
  change.last = change.first + place.last;
  change.first += place.first;
}

class CaseSurvey {
 public:
  CaseSurvey(std::vector<KindSeries>& kinds, double threshold, std::size_t recent,
             std::size_t first_recent)
      : kinds_(kinds), threshold_(threshold), recent_(recent), first_recent_(first_recent) {
    for (KindSeries& kind : kinds) unclaimed_.push_back(shifts_in(kind));
  }

  /// The kind with the most runs leads.
  void add_own_changes() {
    const auto by_runs = [](const KindSeries& kind) { return -std::ssize(kind.logs); };
    for (const KindSeries* kind : sorted_by(kinds_, by_runs)) {
      const std::size_t index = kind - kinds_.data();
      for (const Shift& shift : std::exchange(unclaimed_[index], {})) {
        add_change(shift, *kind, {{index, shift}});
      }
    }
  }

  /// In what is left once each kind's levels are taken out.
  void add_pooled_changes(const StepSearch& search) {
    std::map<std::size_t, std::pair<double, double>> by_place;
    std::size_t middle = 0;
    for (const KindSeries& kind : kinds_) middle = std::max(middle, kind.places.back() / 2);
    for (const KindSeries& kind : kinds_) {
      // A kind that has only just come would take a recent slowdown for its level.
      if (kind.places.front() > std::max(first_recent_, middle)) continue;
      const std::vector<double> residuals = residuals_of(kind.logs, kind.cuts);
      for (std::size_t i = 0; i < residuals.size(); ++i) {
        by_place[kind.places[i]] = {residuals[i] + kind.times[i] - kind.logs[i], residuals[i]};
      }
    }
    if (by_place.empty()) return;
    KindSeries pooled{mapped(by_place, [](const auto& run) { return run.first; }),
                      mapped(by_place, [](const auto& run) { return run.second.first; }),
                      mapped(by_place, [](const auto& run) { return run.second.second; })};
    search.add_cuts(pooled.logs, pooled.cuts);
    for (const Shift& shift : shifts_in(pooled)) add_change(shift, pooled, {});
  }

  std::vector<CaseChange> changes;

 private:
  std::vector<Shift> shifts_in(KindSeries& series) const {
    const std::size_t runs = series.logs.size();
    const std::size_t from =
        std::min(runs - std::min(runs, recent_), series.runs_before(first_recent_));
    series.unproven_cut = add_far_cut(series.times, from, series.cuts);
    // What other cases share is no excuse for that.
    if (series.unproven_cut) series.logs = series.times;
    series.noise = noise_of(series.logs);
    return shifts_of(series.logs, series.cuts, series.noise, threshold_);
  }

  void add_change(const Shift& shift, const KindSeries& source, std::vector<Sighting> sightings) {
    CaseChange change = change_of(shift, source);
    change.sightings = std::move(sightings);
    const Stretch& runs = shift.edge.runs;
    const Stretch places{source.places[std::min(runs.begin, shift.first - 1)],
                         runs.end < source.places.size() ? source.places[runs.end] : SIZE_MAX};
    for (std::size_t index = 0; index < kinds_.size(); ++index) {
      KindSeries& kind = kinds_[index];
      if (&kind == &source || claim(change, index)) continue;
      if (const auto echo = echo_of(change, places, kind, source.noise)) {
        change.sightings.push_back({index, *echo});
        kind.cuts.insert(std::ranges::upper_bound(kind.cuts, echo->edge.cut), echo->edge.cut);
      }
    }
    if (change.sightings.empty()) return;
    if (!change.is_creep) narrow(change, kinds_, source.noise);
    changes.push_back(std::move(change));
  }

  /// Takes a kind's own shift for the same change, if it has one.
  bool claim(CaseChange& change, std::size_t index) {
    std::vector<Shift>& shifts = unclaimed_[index];
    for (auto shift = shifts.begin(); shift != shifts.end(); ++shift) {
      const CaseChange other = change_of(*shift, kinds_[index]);
      const bool overlaps = other.first <= change.last && change.first <= other.last;
      if (!overlaps || other.rise * change.rise < 0 || other.is_creep != change.is_creep) continue;
      change.sightings.push_back({index, *shift});
      if (std::abs(other.rise) > std::abs(change.rise)) change.rise = other.rise;
      change.is_proven = change.is_proven || other.is_proven;
      change.holds = change.holds || other.holds;
      shifts.erase(shift);
      return true;
    }
    return false;
  }

  std::vector<KindSeries>& kinds_;
  double threshold_;
  std::size_t recent_;
  std::size_t first_recent_;
  std::vector<std::vector<Shift>> unclaimed_;  ///< By kind.
};

}  // namespace

std::size_t KindSeries::runs_before(std::size_t place) const {
  return std::ranges::lower_bound(places, place) - places.begin();
}

std::vector<CaseChange> changes_of_case(std::vector<KindSeries>& kinds, const StepSearch& search,
                                        double threshold, std::size_t recent,
                                        std::size_t first_recent) {
  CaseSurvey survey(kinds, threshold, recent, first_recent);
  survey.add_own_changes();
  if (kinds.size() > 1) survey.add_pooled_changes(search);
  return std::move(survey.changes);
}

}  // namespace gpukit
