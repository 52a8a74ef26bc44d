// The series of one program, their changes, and which of those fail the job.
#include "driver/judge/program_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "driver/judge/case_changes.hpp"
#include "driver/judge/change_groups.hpp"
#include "driver/judge/findings.hpp"
#include "driver/judge/lapses.hpp"
#include "driver/judge/verdict.hpp"
#include "gpukit/io/input.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// Five digits, which halves the file.
double short_time(double log_seconds) {
  double scale = 1;
  const double seconds = std::exp(log_seconds);
  while (seconds * scale < 1e4) scale *= 10;
  return std::round(seconds * scale) / scale;
}

/// One case, on each kind of hardware that ran it.
struct CaseOnKinds {
  std::vector<KindSeries> kinds;
  std::vector<std::pair<std::size_t, std::size_t>> homes;  ///< Each one's track, and index there.
};

class ProgramJudge {
 public:
  ProgramJudge(const Archive& archive, const Program& program, bool is_retired,
               const HistoryRules& rules, const StepSearch& search)
      : archive_(archive),
        program_(program),
        rules_(rules),
        search_(search),
        first_recent_(is_retired ? program.runs.size() : first_recent_place(program, rules.recent)),
        places_(archive, program) {}

  ProgramChanges judge() && {
    for (const TrackSeries& track : program_.tracks) add_track(track);
    for (auto& [key, one] : cases_) add_case(one);
    if (too_new_ > 0) {
      found_.warnings.push_back(
          {"too_new",
           fmt::format("{}: {} is {} slower{}. That is a blip until {} runs show it.",
                       input_name(program_.runs.back()->stored->file), slowest_new_.second,
                       in_percent(ratio_from_log(slowest_new_.first) - 1),
                       too_new_ > 1 ? fmt::format(", the most of {} cases", too_new_) : "",
                       least_repeats)});
    }
    return std::move(found_);
  }

 private:
  /// Searches each series as it is, and then again without the noise that it shares. The first
  /// search finds what all cases did together, and the second what their common noise hid.
  void add_track(const TrackSeries& track) {
    const StoredRun& sample = *track.runs.front()->stored;
    Track& entry = found_.tracks.emplace_back();
    entry.executable = archive_.text(sample.executable);
    entry.configuration = program_.configuration;
    entry.hardware = archive_.text(sample.hardware);
    entry.runs = mapped(track.runs, [&](const PlacedRun* run) {
      return HistoryRun{run->stored->file, run->date, archive_.text(run->stored->commit),
                        run->position};
    });
    const auto places =
        mapped(track.runs, [&](const PlacedRun* run) { return program_.place_of(*run); });

    std::vector<Series> all = track.series;
    for (Series& series : all) search_.add_cuts(series.logs, series.cuts);
    std::vector<std::vector<double>> quieter = without_shared_noise(all);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (quieter[i] != all[i].logs) search_.add_cuts(quieter[i], all[i].cuts);
      CaseOnKinds& one = cases_[{track.cases[i].key(), track.cases[i].inputs}];
      one.homes.emplace_back(found_.tracks.size() - 1, i);
      one.kinds.push_back({mapped(all[i].runs, [&](std::size_t run) { return places[run]; }),
                           all[i].logs, std::move(quieter[i]), all[i].cuts});
      entry.cases.push_back(case_history(track.cases[i], all[i]));
      entry.cases.back().current = one.kinds.back().places.back() >= first_recent_;
    }
  }

  [[nodiscard]] CaseHistory case_history(const StoredTime& name, const Series& series) const {
    CaseHistory entry;
    entry.id = archive_.text(name.id);
    entry.revision = name.revision;
    entry.runs = static_cast<int>(series.runs.size());
    entry.first_run = static_cast<int>(series.runs.front());
    entry.times_s.resize(series.runs.back() + 1 - series.runs.front());
    for (std::size_t i = 0; i < series.runs.size(); ++i) {
      entry.times_s[series.runs[i] - series.runs.front()] = short_time(series.logs[i]);
    }
    return entry;
  }

  CaseHistory& entry_of(const CaseOnKinds& one, std::size_t kind) {
    return found_.tracks[one.homes[kind].first].cases[one.homes[kind].second];
  }

  void add_case(CaseOnKinds& one) {
    const double threshold = threshold_of(rules_.thresholds, entry_of(one, 0).id);
    const std::vector<CaseChange> changes =
        changes_of_case(one.kinds, search_, std::log1p(threshold), rules_.recent, first_recent_);
    std::vector<std::optional<Habit>> habits;
    for (std::size_t kind = 0; kind < one.kinds.size(); ++kind) {
      const KindSeries& series = one.kinds[kind];
      auto& habit =
          habits.emplace_back(habit_of(Logs(series.logs).first(series.runs_before(first_recent_))));
      if (habit && habit->move <= std::log1p(threshold)) habit.reset();

      CaseHistory& entry = entry_of(one, kind);
      entry.noise = ratio_from_log(series.noise) - 1;
      if (habit) entry.habit = ratio_from_log(habit->move) - 1;
      const TrackSeries& track = program_.tracks[one.homes[kind].first];
      if (can_be_judged(program_, track, track.series[one.homes[kind].second], rules_.recent)) {
        const double step = search_.detectable_step(series.logs.size(), series.noise);
        entry.detectable_change = std::max(threshold, ratio_from_log(step) - 1);
        if (entry.current) note_newest_time(series, entry.id, threshold);
      }
    }
    for (const CaseChange& change : changes) add_change(change, one, habits, threshold);
  }

  /// What no change can show yet, but a reader would want to know.
  void note_newest_time(const KindSeries& series, const std::string& id, double threshold) {
    const std::size_t runs = series.logs.size();
    const Stretch level = level_at(series.cuts, runs, runs - 1);
    if (series.places.back() + 1 < program_.runs.size() || level.size() < least_repeats) return;
    const double rise = Edge(series.times, level, runs - 1).rise();
    if (!is_far_slower(ratio_from_log(rise), threshold, false)) return;
    if (rise < blip_deviations(1) * series.noise) return;
    ++too_new_;
    slowest_new_ = std::max(slowest_new_, {rise, id});
  }

  /// Whether a rise is like the moves that the case often makes, on the kinds that have a habit.
  static bool is_within_habit(const CaseChange& change,
                              const std::vector<std::optional<Habit>>& habits) {
    double move = 0;
    for (const auto& habit : habits) move = std::max(move, habit ? habit->move : 0);
    return change.rise <= habit_margin * move &&
           std::ranges::all_of(change.sightings, [&](const Sighting& seen) {
             const auto& habit = habits[seen.kind];
             return !habit || seen.shift.after <= habit->top + (habit_margin - 1) * habit->move;
           });
  }

  /// To accept a commit is not to accept whatever came after it, as in a creep that went on.
  [[nodiscard]] bool is_accepted(const CaseChange& change, const CaseOnKinds& one,
                                 double threshold) const {
    for (std::size_t place = change.first; place <= change.last; ++place) {
      const StoredRun& run = *program_.runs[place]->stored;
      const auto is_like_then = [&](const Sighting& seen) {
        const KindSeries& series = one.kinds[seen.kind];
        const std::size_t then = std::min(series.runs_before(place), series.logs.size() - 1);
        return !is_far_slower(ratio_from_log(seen.shift.after - series.logs[then]), threshold,
                              false);
      };
      if (rules_.accepts(archive_.text(run.commit), run.file) &&
          (place == change.last || std::ranges::all_of(change.sightings, is_like_then))) {
        return true;
      }
    }
    return false;
  }

  /// In the newest run of each kind of hardware.
  [[nodiscard]] bool is_trifle(const CaseOnKinds& one) const {
    return std::ranges::all_of(one.homes, [&](const auto& home) {
      const TrackSeries& track = program_.tracks[home.first];
      const auto& times = track.runs[track.series[home.second].runs.back()]->stored->times;
      const auto time = std::ranges::find(times, track.cases[home.second].id, &StoredTime::id);
      return time != times.end() && time->is_trifle;
    });
  }

  void add_change(const CaseChange& found, const CaseOnKinds& one,
                  const std::vector<std::optional<Habit>>& habits, double threshold) {
    std::set<std::size_t> jobs_since;
    bool is_current = false;
    for (const auto& [kind, shift] : found.sightings) {
      const KindSeries& series = one.kinds[kind];
      for (const std::size_t place :
           std::span(series.places).subspan(found.is_creep ? shift.last : shift.edge.cut)) {
        jobs_since.insert(program_.jobs[place]);
      }
      is_current = is_current || series.places.back() >= first_recent_;
    }
    const bool is_far =
        !found.is_proven || is_far_slower(ratio_from_log(found.rise), threshold, true);
    const bool is_new_slowdown =
        found.rise > 0 && found.holds && is_current && std::ssize(jobs_since) <= rules_.recent;
    Change change;
    change.id = entry_of(one, 0).id;
    change.kind = found.is_creep ? ChangeKind::creep : ChangeKind::step;
    change.place = places_.among(found.first, found.likeliest, found.last);
    change.holds = found.holds;
    change.proven = found.is_proven;
    change.accepted = is_accepted(found, one, threshold);
    change.habitual = is_new_slowdown && !is_far && is_within_habit(found, habits);
    change.fails_gate = is_new_slowdown && !change.accepted && !change.habitual && !is_trifle(one);

    for (const auto& [kind, shift] : found.sightings) {
      if (std::abs(shift.rise()) <= std::log1p(threshold)) continue;
      const auto [track, index] = one.homes[kind];
      const Runs& runs = program_.tracks[track].runs;
      const std::vector<std::size_t>& own = program_.tracks[track].series[index].runs;
      Change& row = found_.changes.emplace_back(change);
      row.ratio = ratio_from_log(shift.rise());
      row.before_s = ratio_from_log(shift.before);
      row.after_s = ratio_from_log(shift.after);
      row.track = static_cast<int>(track);
      row.first_run = static_cast<int>(own[found.is_creep ? shift.first : shift.edge.cut]);
      row.last_run = static_cast<int>(own[found.is_creep ? shift.last : shift.edge.cut]);
      row.last_file = found.is_creep ? runs[row.last_run]->stored->file : row.place.file;
      row.place.also_changed =
          places_.differences(track, *runs[own[shift.first - 1]], *runs[own[shift.last]]);
    }
  }

  const Archive& archive_;
  const Program& program_;
  const HistoryRules& rules_;
  const StepSearch& search_;
  std::size_t first_recent_;
  PlaceFinder places_;
  std::map<std::pair<std::uint64_t, TextId>, CaseOnKinds> cases_;  ///< By key and inputs.
  int too_new_ = 0;
  std::pair<double, std::string> slowest_new_;
  ProgramChanges found_;
};

}  // namespace

ProgramChanges changes_of_program(const Archive& archive, const Program& program, bool is_retired,
                                  const HistoryRules& rules, const StepSearch& search) {
  return ProgramJudge(archive, program, is_retired, rules, search).judge();
}

}  // namespace gpukit
