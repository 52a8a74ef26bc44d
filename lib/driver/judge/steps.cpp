// Finds the runs at which one case's time moved to another level.
//
// This is circular binary segmentation on ranks: find the stretch of runs that stands out most from
// the rest, cut there if chance cannot explain it, and search each piece in the same way.
#include "driver/judge/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "driver/judge/noise.hpp"
#include "driver/judge/verdict.hpp"
#include "driver/stats/rank_test.hpp"

namespace gpukit {
namespace {

/// A level that has others on both sides needs one run more.
constexpr std::size_t min_inner_runs = min_level_runs + 1;

/// In more runs than this, a steady trend shows as well as a step.
constexpr std::size_t max_trend_runs = 40;

constexpr std::size_t min_halved_runs = 64;

/// The evidence that each kind of finding needs. Each is Bonferroni's correction for the series,
/// times the number of independent tests that a search comes to. Neighbouring tests share most of
/// their values, so those numbers come from simulation.
struct Hurdles {
  double step;
  double clear_step;
  double trend;

  /// A piece of a series gets a share of the error rate that goes with its length.
  Hurdles(std::size_t runs, std::size_t all_runs, std::size_t series) {
    const auto length = static_cast<double>(runs);
    const double base = std::log(static_cast<double>(std::max<std::size_t>(series, 1)) *
                                 static_cast<double>(all_runs) / length / false_alarm_rate);
    step = base + std::log(9 * std::pow(std::log(length / 2), 2) + 10);
    // Few series fall into two clear groups, and those that do have one place to be cut.
    clear_step = std::max(base + std::log(0.125), 3.6);
    trend = base + std::log(30.0);
  }

  /// What a stretch needs on top, since it may start anywhere.
  static double for_stretch(std::size_t length, std::size_t runs) {
    return std::log(16 * static_cast<double>(runs) / static_cast<double>(length));
  }
};

/// The runs from `begin` to `end` of a piece, against its other runs.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  double surcharge = 0;
  double merit = 0;  ///< Rough evidence, less the surcharge.
};

/// Whether the stretch and the rest are two groups with a wide gap, but for a few blips.
bool stands_clear(std::span<const double> logs, const Stretch& stretch) {
  std::vector<double> high(logs.begin() + stretch.begin, logs.begin() + stretch.end);
  std::vector<double> low(logs.begin(), logs.begin() + stretch.begin);
  low.insert(low.end(), logs.begin() + stretch.end, logs.end());
  if (median(high) < median(low)) std::swap(high, low);
  double squares = 0;
  for (std::vector<double>* group : {&low, &high}) {
    std::sort(group->begin(), group->end());
    const auto blips = std::ssize(*group) / 10;
    group->erase(group->end() - blips, group->end());
    group->erase(group->begin(), group->begin() + blips);
    const double centre = median_of_sorted(*group);
    for (const double value : *group) squares += (value - centre) * (value - centre);
  }
  const double deviation = std::sqrt(squares / static_cast<double>(low.size() + high.size() - 2));
  return high.front() - low.back() > 4 * deviation;
}

/// Each run votes for the level that it is nearer to, and no blip has more than one vote.
std::size_t best_cut(std::span<const double> logs, std::size_t cut, double noise,
                     std::size_t within = SIZE_MAX) {
  const double before = level_before(logs, cut);
  const double after = level_after(logs, cut);
  const double reach = std::max(std::abs(after - before) / 2, 1.5 * noise);
  const double sign = after > before ? 1 : -1;
  double votes = 0;
  double fewest = HUGE_VAL;
  std::size_t best = cut;
  for (std::size_t at = 0; at + min_level_runs <= logs.size(); ++at) {
    if (at >= min_level_runs && votes < fewest && std::max(at, cut) - std::min(at, cut) <= within) {
      fewest = votes;
      best = at;
    }
    votes += sign * std::clamp(logs[at] - (before + after) / 2, -reach, reach);
  }
  return best;
}

/// What proved a cut may not be spent on another place, such as a few blips far from it.
std::size_t moved_cut(std::span<const double> logs, std::size_t cut, double noise) {
  constexpr std::size_t nearby = 8;
  const auto evidence = [&](std::size_t at) {
    return rough_evidence_of(rank_sum_after(logs, at), 0);
  };
  for (const std::size_t within : {logs.size(), nearby}) {
    const std::size_t best = best_cut(logs, cut, noise, within);
    if (best == cut || evidence(best) > 0.6 * evidence(cut)) return best;
  }
  return cut;
}

class CutSearch {
 public:
  CutSearch(std::span<const double> logs, std::size_t series)
      : logs_(logs), series_(series), by_value_(logs.size()) {
    for (std::size_t i = 0; i < logs.size(); ++i) by_value_[i] = {logs[i], i};
  }

  void search(std::size_t begin, std::size_t end, Cuts& found) {
    std::sort(by_value_.begin() + begin, by_value_.begin() + end);
    std::vector<std::pair<std::size_t, std::size_t>> pieces{{begin, end}};
    while (!pieces.empty()) {
      auto [from, to] = pieces.back();
      pieces.pop_back();
      const std::size_t origin = from;
      Cuts cuts = cuts_of(from, to);
      // Several slow stretches hide each other, but not from a search of half as many runs.
      const bool halves = cuts.empty() && to - from >= min_halved_runs && neighbours_are_alike();
      if (halves) cuts = {(to - from) / 2};
      for (const std::size_t offset : cuts) {
        const std::size_t cut = origin + offset;
        std::stable_partition(by_value_.begin() + from, by_value_.begin() + to,
                              [cut](const auto& entry) { return entry.second < cut; });
        if (!halves) found.push_back(cut);
        pieces.emplace_back(std::exchange(from, cut), cut);
      }
      if (from != origin) pieces.emplace_back(from, to);
    }
  }

 private:
  /// None, one or two, counted from `begin`.
  Cuts cuts_of(std::size_t begin, std::size_t end) {
    const std::size_t runs = end - begin;
    if (runs < 2 * min_level_runs) return {};
    sum_ranks(begin, end);
    const std::span<const double> piece = logs_.subspan(begin, runs);
    const Hurdles hurdles(runs, logs_.size(), series_);
    const auto is_proved = [&](const Stretch& stretch) {
      if (stretch.end == 0) return false;
      const double evidence = evidence_of(rank_sum(stretch.begin, stretch.end)) - stretch.surcharge;
      return evidence > hurdles.step ||
             (evidence > hurdles.clear_step && stands_clear(piece, stretch));
    };

    Stretch tail = best_tail(hurdles.clear_step);
    const Stretch inner = best_inner(std::max(tail.merit, hurdles.clear_step));
    if (is_proved(inner)) return {inner.begin, inner.end};
    if (is_proved(tail)) return {tail.begin};
    if (tail.end != 0) {
      // Ranks cannot tell the last ordinary run from the first slow one, if it is the slowest.
      const std::size_t by_ranks = std::exchange(tail.begin, best_cut(piece, tail.begin, 0));
      if (tail.begin != by_ranks && is_proved(tail)) return {tail.begin};
    }
    if (runs <= max_trend_runs && trend_evidence(piece) > hurdles.trend) return {runs / 2};
    return {};
  }

  void sum_ranks(std::size_t begin, std::size_t end) {
    sums_.assign(end - begin + 1, 0);
    for (std::size_t first = begin, last = begin; first < end; first = last) {
      while (last < end && by_value_[last].first == by_value_[first].first) ++last;
      const double rank =
          (static_cast<double>(first + last) - static_cast<double>(begin + end)) / 2;
      for (std::size_t i = first; i < last; ++i) sums_[by_value_[i].second - begin + 1] = rank;
    }
    std::partial_sum(sums_.begin(), sums_.end(), sums_.begin());
  }

  /// Whether the ranks of consecutive runs correlate by five standard errors or more.
  [[nodiscard]] bool neighbours_are_alike() const {
    const auto runs = static_cast<double>(sums_.size() - 1);
    double products = 0;
    for (std::size_t i = 2; i < sums_.size(); ++i) {
      products += (sums_[i] - sums_[i - 1]) * (sums_[i - 1] - sums_[i - 2]);
    }
    return products > 5 * std::sqrt(runs) * runs * runs / 12;
  }

  [[nodiscard]] RankSum rank_sum(std::size_t begin, std::size_t end) const {
    return {end - begin, sums_.size() - 1, sums_[end] - sums_[begin]};
  }

  void consider(Stretch stretch, Stretch& best) const {
    const RankSum sum = rank_sum(stretch.begin, stretch.end);
    stretch.merit = rough_evidence_of(sum, best.merit + stretch.surcharge) - stretch.surcharge;
    if (stretch.merit > best.merit) best = stretch;
  }

  /// These give an empty stretch if none has the merit that is wanted.
  [[nodiscard]] Stretch best_tail(double wanted) const {
    const std::size_t runs = sums_.size() - 1;
    Stretch best{.merit = wanted};
    for (std::size_t cut = min_level_runs; cut + min_level_runs <= runs; ++cut) {
      consider({cut, runs}, best);
    }
    return best;
  }

  /// Lengths and starts are the coarser the longer the stretch, so the cost is nearly linear.
  [[nodiscard]] Stretch best_inner(double wanted) const {
    const std::size_t runs = sums_.size() - 1;
    Stretch best{.merit = wanted};
    for (std::size_t length = min_inner_runs; length + 2 * min_level_runs <= runs;
         length += std::max<std::size_t>(1, length / 6)) {
      const std::size_t stride = std::max<std::size_t>(1, length / 8);
      std::size_t start = min_level_runs;
      double largest = 0;
      for (std::size_t at = start; at + length + min_level_runs <= runs; at += stride) {
        const double excess = std::abs(sums_[at + length] - sums_[at]);
        if (excess <= largest) continue;
        largest = excess;
        start = at;
      }
      consider({start, start + length, Hurdles::for_stretch(length, runs)}, best);
    }
    return best;
  }

  std::span<const double> logs_;
  std::size_t series_;
  /// Values with their runs. Each piece that is yet to be searched is sorted where it stands.
  std::vector<std::pair<double, std::size_t>> by_value_;
  std::vector<double> sums_;  ///< Running sums of the piece's ranks, less their mean.
};

}  // namespace

Cuts find_cuts(std::span<const double> logs, const Cuts& known, std::size_t series) {
  CutSearch search(logs, series);
  Cuts found;
  for (std::size_t i = 0; i <= known.size(); ++i) {
    search.search(start_before(known, i), i < known.size() ? known[i] : logs.size(), found);
  }
  std::sort(found.begin(), found.end());
  return found;
}

Cuts settled_cuts(std::span<const double> logs, Cuts cuts) {
  if (cuts.empty()) return cuts;
  const double noise = run_to_run_deviation(logs);
  // The second pass sees each cut between neighbours that have settled.
  for (int pass = 0; pass < 2; ++pass) {
    Cuts kept;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const std::size_t begin = start_before(kept, kept.size());
      const auto both = logs.subspan(begin, end_after(cuts, i, logs.size()) - begin);
      const std::size_t cut = moved_cut(both, cuts[i] - begin, noise);
      const double rise = level_after(both, cut) - level_before(both, cut);
      // Two blips decide the median of a very short level.
      const bool is_plain =
          std::abs(rise) > 5 * noise && std::min(cut, both.size() - cut) >= 2 * min_level_runs;
      if (cuts.size() == 1 || is_plain || confirms_cut(both, cut, rise > 0)) {
        kept.push_back(begin + cut);
      }
    }
    if (kept == cuts) break;
    cuts = std::move(kept);
  }
  return cuts;
}

Cuts with_plain_cuts(std::span<const double> logs, Cuts cuts) {
  constexpr std::size_t max_short_runs = 20;
  constexpr double plain_deviations = 10;
  if (cuts.empty()) return cuts;
  const double least_gap = plain_deviations * run_to_run_deviation(logs);
  for (std::size_t i = 0; i <= cuts.size(); ++i) {
    const std::size_t begin = start_before(cuts, i);
    const auto level = logs.subspan(begin, (i < cuts.size() ? cuts[i] : logs.size()) - begin);
    if (level.size() > max_short_runs) continue;
    for (std::size_t cut = min_level_runs; cut + min_level_runs <= level.size(); ++cut) {
      const auto before = std::ranges::minmax(level.first(cut));
      const auto after = std::ranges::minmax(level.subspan(cut));
      if (std::max(after.min - before.max, before.min - after.max) <= least_gap) continue;
      cuts.insert(cuts.begin() + i, begin + cut);
      break;
    }
  }
  return cuts;
}

bool confirms_cut(std::span<const double> logs, std::size_t cut, bool rising) {
  const RankSum sum = rank_sum_after(logs, cut);
  const double wanted =
      std::min(-std::log(false_alarm_rate), 0.6 * greatest_evidence(cut, sum.total));
  return (sum.excess > 0) == rising && evidence_of(sum) > wanted;
}

std::optional<double> detectable_step(std::size_t runs, std::size_t series) {
  if (runs < 2 * min_level_runs) return std::nullopt;
  constexpr double clear_step = 8;
  constexpr double four_in_five = 0.84;
  const Hurdles hurdles(runs, runs, series);
  const double greatest = greatest_evidence(runs / 2, runs);
  if (greatest <= hurdles.clear_step) return std::nullopt;
  if (greatest <= hurdles.step) return clear_step;
  // Ranks lose to means as the two levels cease to overlap.
  const double loss = std::pow(1 - hurdles.step / greatest, -0.25);
  const double normal = std::sqrt(2 * hurdles.step - 5) + four_in_five;
  return std::min(clear_step, loss * normal * 2 / std::sqrt(static_cast<double>(runs)));
}

}  // namespace gpukit
