// Finds the runs at which one case's time moved to another level.
#include "driver/stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "driver/stats/constants.hpp"
#include "driver/stats/rank_test.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// The first place from `from` on at which a few runs in a row all lie `least` beyond the runs
/// before: beyond their median, and beyond a few of them. It must last, for `move_runs` or for most
/// of the level's rest. A `sign` of 1 looks for rises, and -1 for falls.
std::optional<std::size_t> first_jump(Logs logs, Stretch level, std::size_t from, double least,
                                      int sign) {
  const auto low = [&](Logs values) {
    return sign > 0 ? std::ranges::min(values) : -std::ranges::max(values);
  };
  if (level.size() < 2 * least_repeats) return std::nullopt;
  const double lowest = low(level.of(logs));
  for (std::size_t cut = std::max(from, level.begin + least_repeats);
       cut + least_repeats <= level.end; ++cut) {
    const double nearest = low(logs.subspan(cut, least_repeats));
    if (nearest - lowest < least) continue;  // This saves the medians.
    const Edge edge(logs, level, cut);
    const double before = sign * edge.before;
    const std::size_t beyond =
        std::ranges::count_if(Stretch{edge.runs.begin, cut}.of(logs),
                              [&](double value) { return nearest - sign * value >= least; });
    if (nearest - before < least || beyond < least_repeats) continue;
    const Logs rest = Stretch{cut, level.end}.of(logs);
    if (rest.size() >= move_runs && low(rest.first(move_runs)) - before >= least) return cut;
    if (sign * median({rest.begin(), rest.end()}) - before >= least) return cut;
  }
  return std::nullopt;
}

/// Ranks cannot tell the last ordinary run from the first slow one, if it is the slowest. So each
/// cut moves to its likeliest place nearby.
void settle(Logs logs, double noise, Cuts& cuts, std::size_t i) {
  const Edge edge = edge_at(logs, cuts, i);
  const std::vector<double> misfits = edge.misfits(logs, noise);
  const std::size_t first = std::max(edge.cut - least_repeats, edge.runs.begin + least_repeats);
  const std::size_t last = std::min(edge.cut + least_repeats, edge.runs.end - least_repeats);
  for (std::size_t cut = first; cut <= last; ++cut) {
    if (misfits[cut - edge.runs.begin] < misfits[cuts[i] - edge.runs.begin]) cuts[i] = cut;
  }
}

/// Two blips and an ordinary run can have the ranks of a step.
bool is_more_than_blips(Logs logs, const Edge& edge) {
  const auto nearer = [&](Stretch runs, double own, double other) -> std::size_t {
    return std::ranges::count_if(runs.of(logs), [&](double value) {
      return std::abs(value - own) < std::abs(value - other);
    });
  };
  return nearer({edge.runs.begin, edge.cut}, edge.before, edge.after) >= least_repeats &&
         nearer({edge.cut, edge.runs.end}, edge.after, edge.before) >= least_repeats;
}

std::size_t insert_cut(Logs logs, double noise, Cuts& cuts, std::size_t cut) {
  const auto at = cuts.insert(std::ranges::upper_bound(cuts, cut), cut);
  settle(logs, noise, cuts, at - cuts.begin());
  return *at;
}

double nth_largest(std::vector<double> values, std::size_t n) {
  std::ranges::sort(values, std::greater());
  return values.at(n - 1);
}

}  // namespace

StepSearch::StepSearch(std::size_t series)
    : series_(std::max<std::size_t>(series, 1)), jump_deviations_(blip_deviations(series_)) {}

/// Bonferroni's correction for the series, the places for a cut, and the looks.
double StepSearch::hurdle(std::size_t runs, std::size_t looks) const {
  const std::size_t places = runs + 1 - 2 * least_repeats;
  return std::log(static_cast<double>(series_ * places * looks) / false_alarm_rate);
}

/// Hawkins and Deng's Mann-Whitney change-point chart: after each run, test whether the newest runs
/// stand out from their level, and start afresh from each cut. The last look is the one that a job
/// is run for, so it gets as much of the error rate as all the others together.
void StepSearch::add_rank_cuts(Logs logs, Stretch level, Cuts& cuts) const {
  RankWindow window;
  for (std::size_t end = level.begin + 1; end <= level.end; ++end) {
    window.push(logs[end - 1]);
    if (window.size() > scanned_runs) window.drop_oldest();
    if (window.size() < least_history_runs) continue;
    const std::size_t looks = end == logs.size() ? 1 : logs.size();
    if (const auto tail = window.proven_tail(hurdle(window.size(), looks))) {
      end -= *tail;
      cuts.push_back(end);
      window = {};
    }
  }
}

void StepSearch::add_cuts(Logs logs, Cuts& cuts) const {
  const double noise = noise_of(logs);
  for (const Stretch& level : levels_of(cuts, logs.size())) add_rank_cuts(logs, level, cuts);
  std::ranges::sort(cuts);
  for (std::size_t i = 0; i < cuts.size();) {
    settle(logs, noise, cuts, i);
    if (is_more_than_blips(logs, edge_at(logs, cuts, i))) {
      ++i;
    } else {
      cuts.erase(cuts.begin() + i);
    }
  }

  // Ranks need many runs, however large a step is.
  for (std::size_t run = 0; run < logs.size();) {
    const Stretch level = level_at(cuts, logs.size(), run);
    auto jump = first_jump(logs, level, 0, jump_deviations_ * noise, 1);
    if (!jump) jump = first_jump(logs, level, 0, jump_deviations_ * noise, -1);
    if (jump) {
      insert_cut(logs, noise, cuts, *jump);
    } else {
      run = level.end;
    }
  }
}

double StepSearch::detectable_step(std::size_t runs, double noise) const {
  constexpr double four_in_five = 0.84;  // Of the standard normal distribution.
  runs = std::min(runs, 2 * level_runs);
  const double wanted = hurdle(runs, 1);
  const double greatest = greatest_evidence(runs / 2, runs);
  if (greatest <= wanted) return jump_deviations_ * noise;
  // Ranks lose to means as the two levels cease to overlap.
  const double loss = std::pow(1 - wanted / greatest, -0.25);
  const double deviations =
      loss * (std::sqrt(2 * wanted - 5) + four_in_five) * 2 / std::sqrt(static_cast<double>(runs));
  return std::min(jump_deviations_, deviations) * noise;
}

std::optional<std::size_t> add_far_cut(Logs logs, std::size_t from, Cuts& cuts) {
  for (const Stretch& level : levels_of(cuts, logs.size())) {
    while (const auto jump = first_jump(logs, level, from, std::log(far_slower_alone), 1)) {
      const double noise = noise_of(logs.first(*jump));
      if (Edge(logs, level, *jump).rise() >= least_step_deviations * noise) {
        return insert_cut(logs, noise, cuts, *jump);
      }
      from = *jump + 1;
    }
  }
  return std::nullopt;
}

std::optional<Habit> habit_of(Logs logs) {
  std::vector<double> rises;
  std::vector<double> falls;
  std::vector<double> tops;
  for (std::size_t cut = move_runs; cut + move_runs <= logs.size(); ++cut) {
    const auto before = std::ranges::minmax(logs.subspan(cut - move_runs, move_runs));
    const auto after = std::ranges::minmax(logs.subspan(cut, move_runs));
    if (after.min <= before.max && after.max >= before.min) continue;
    const Edge edge(logs, {cut - move_runs, cut + move_runs}, cut);
    (edge.rise() > 0 ? rises : falls).push_back(std::abs(edge.rise()));
    if (edge.rise() > 0) tops.push_back(edge.after);
    cut += move_runs - 1;
  }
  if (std::min(rises.size(), falls.size()) < habit_count) return std::nullopt;
  return Habit{std::min(nth_largest(rises, habit_count), nth_largest(falls, habit_count)),
               nth_largest(tops, habit_count)};
}

}  // namespace gpukit
