// Judges a run that timed each case only once or twice, against earlier runs.
//
// One slow time is usually a blip, so being unusual is not enough. A case is slower if it is far
// beyond any blip in the history, or if the run shows that the code has changed. A busy spell slows
// neighbouring cases by ragged amounts, and speeds none up. Changed code slows several cases by the
// same factor, and often speeds others up.
#include "driver/judge/single_times.hpp"

#include <algorithm>
#include <cmath>

#include "driver/judge/noise.hpp"
#include "driver/judge/verdict.hpp"

namespace gpukit {
namespace {

/// Nothing is trimmed from the noise, so a longer history would only gather blips.
constexpr std::size_t max_single_runs = 20;
/// With fewer runs, their noise counts for more in proportion.
constexpr double ample_single_runs = 10;
constexpr double least_deviation = 0.005;

// In deviations of a case's noise.
constexpr double blip_deviations = 5;
constexpr double unusual_deviations = 6;
constexpr double lone_deviations = 12;
constexpr double busy_deviations = 1.5;

/// Blips have so heavy a tail that the logarithm of the next may be this many times that of the
/// largest so far. But the slowed time is taken to grow by no more than the second factor.
constexpr double blip_growth = 10;
constexpr double max_blip_factor = 3;

/// A case's new time against its level, in logarithms.
struct LatestChange {
  double rise = 0;
  double typical = 0;    ///< The deviation of its earlier runs, without blips.
  double deviation = 0;  ///< With them, and with a margin for their being few.
  double lowest = 0;
  double highest = 0;
  double blip = 0;  ///< How far its slowest run stood above the others, if far.

  /// Most of the way lies beyond every earlier run.
  [[nodiscard]] bool is_new_ground() const { return (rise > 0 ? highest : lowest) / rise < 0.4; }
  [[nodiscard]] bool is_unusual(double least) const {
    return std::abs(rise) > std::max(least, unusual_deviations * deviation) && is_new_ground();
  }
};

/// The last value of each series is the new run's. Each becomes a residual from the others' median.
std::vector<LatestChange> latest_changes_of(std::vector<Series>& series) {
  std::vector<LatestChange> latest_changes(series.size());
  std::vector<double> typicals;
  for (std::size_t i = 0; i < series.size(); ++i) {
    std::vector<double>& logs = series[i].logs;
    const double level = median({logs.begin(), logs.end() - 1});
    for (double& value : logs) value -= level;
    typicals.push_back(robust_deviation({logs.begin(), logs.end() - 1}));
  }
  // A few values can agree by luck.
  const double least = std::max(least_deviation, median(typicals) / 2);
  for (std::size_t i = 0; i < series.size(); ++i) {
    std::vector<double> earlier(series[i].logs.begin(), series[i].logs.end() - 1);
    std::sort(earlier.begin(), earlier.end());
    const auto runs = static_cast<double>(earlier.size());
    const double typical = std::max(least, typicals[i]);
    const double deviation = trimmed_mean(earlier, 0).standard_error * std::sqrt(runs);
    const double gap = earlier.back() - earlier[earlier.size() - 2];
    latest_changes[i] = {series[i].logs.back(),
                         typical,
                         std::max(typical, deviation) * std::max(1.0, ample_single_runs / runs),
                         earlier.front(),
                         earlier.back(),
                         gap > blip_deviations * typical ? gap : 0};
  }
  return latest_changes;
}

/// The rise that each case needs with no other to back it. Few cases have had few chances to blip.
std::vector<double> lone_hurdles(const std::vector<LatestChange>& latest_changes,
                                 double deviations) {
  const double blip = std::ranges::max(latest_changes, {}, &LatestChange::blip).blip;
  const double next_blip = std::min(blip_growth * blip, blip + std::log(max_blip_factor));
  deviations *= 1 + 0.7 / std::sqrt(static_cast<double>(latest_changes.size()));
  std::vector<double> hurdles;
  hurdles.reserve(latest_changes.size());
  for (const LatestChange& latest : latest_changes) {
    hurdles.push_back(next_blip + deviations * latest.deviation);
  }
  return hurdles;
}

bool is_busy_run(const std::vector<LatestChange>& latest_changes) {
  if (latest_changes.size() < min_cases_for_run_noise) return false;
  std::vector<double> rises;
  rises.reserve(latest_changes.size());
  for (const LatestChange& latest : latest_changes) rises.push_back(latest.rise / latest.typical);
  return median(rises) > busy_deviations;
}

/// Whether two cases got faster, or a third of the slow ones have another that rose as much.
bool shows_changed_code(const std::vector<LatestChange>& latest_changes, double least) {
  std::vector<std::pair<double, int>> slow;  // Each rise, and its stretch of slow neighbours.
  int faster = 0;
  int stretch = 0;
  for (const LatestChange& latest : latest_changes) {
    if (latest.rise < least / 2) ++stretch;
    if (!latest.is_unusual(least)) continue;
    if (latest.rise > 0) slow.emplace_back(latest.rise, stretch);
    if (latest.rise < 0) ++faster;
  }
  std::sort(slow.begin(), slow.end());
  std::vector<bool> is_matched(slow.size());
  for (std::size_t i = 1; i < slow.size(); ++i) {
    // Neighbours may have shared one busy spell, so they must agree more closely.
    const double tolerance = slow[i].second == slow[i - 1].second ? 0.025 : 0.05;
    if (slow[i - 1].first > (1 - tolerance) * slow[i].first)
      is_matched[i] = is_matched[i - 1] = true;
  }
  const auto matched = std::count(is_matched.begin(), is_matched.end(), true);
  return faster >= 2 || 3 * matched > std::ssize(slow);
}

/// The latest earlier runs, then the old run, then the new one.
std::vector<Series> single_series(const std::vector<SingleTime>& cases) {
  std::size_t old_run = 0;
  for (const SingleTime& entry : cases) old_run = std::max(old_run, entry.runs.back() + 1);
  std::vector<Series> all;
  for (const auto& [times, runs] : cases) {
    Series& series = all.emplace_back();
    for (std::size_t i = runs.size() - std::min(runs.size(), max_single_runs); i < runs.size();
         ++i) {
      series.runs.push_back(runs[i]);
      series.logs.push_back(log_time(times.earlier_runs[i].median_s));
    }
    series.runs.insert(series.runs.end(), {old_run, old_run + 1});
    series.logs.push_back(log_time(median(times.old_rounds)));
    series.logs.push_back(log_time(median(times.new_rounds)));
  }
  return all;
}

/// The figures, and `same` if the interval allows it, else `inconclusive`.
ComparedCase measured_case(const UnpairedCase& times, const LatestChange& latest,
                           std::size_t cases) {
  const double old_s = median(times.old_rounds);
  const double new_s = median(times.new_rounds);
  const auto freedom = static_cast<double>(std::min(times.earlier_runs.size(), max_single_runs));
  const Estimate change{log_time(new_s) - log_time(old_s), std::sqrt(2.0) * latest.typical,
                        freedom};
  ComparedCase judged = judge_change(times.id, change, {times.threshold, cases, HUGE_VAL});
  judged.best_ratio = times.new_best_s / times.old_best_s;
  judged.old_median_s = old_s;
  judged.new_median_s = new_s;
  judged.rounds = static_cast<int>(rounds_of(times));
  return judged;
}

}  // namespace

std::vector<ComparedCase> judge_single_times(const std::vector<SingleTime>& cases,
                                             double assumed_drift) {
  if (cases.empty()) return {};
  std::vector<Series> series = single_series(cases);
  const std::vector<LatestChange> latest_changes = latest_changes_of(series);
  const std::vector<double> hurdles = lone_hurdles(latest_changes, lone_deviations);

  // The same again without what all cases of a run share, which may be most of their noise.
  std::vector<LatestChange> own = latest_changes;
  std::vector<double> own_hurdles = hurdles;
  if (cases.size() >= min_cases_for_run_noise) {
    const std::vector<double> shared = median_by_run(series);
    for (Series& entry : series) {
      for (std::size_t i = 0; i < entry.runs.size(); ++i) entry.logs[i] -= shared[entry.runs[i]];
    }
    own = latest_changes_of(series);
    own_hurdles = lone_hurdles(own, 1.5 * lone_deviations);
  }

  const double least = std::log1p(0.75 * assumed_drift);
  const bool is_busy = is_busy_run(latest_changes);
  const bool code_changed = !is_busy && shows_changed_code(latest_changes, least);
  std::vector<ComparedCase> verdicts;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const LatestChange& latest = latest_changes[i];
    ComparedCase& judged =
        verdicts.emplace_back(measured_case(cases[i].times, latest, cases.size()));
    const auto runs = static_cast<double>(series[i].runs.size() - 1);
    const double floor = std::log1p(std::max(judged.threshold, assumed_drift / std::sqrt(runs)));
    const double change = std::log(*judged.ratio);
    judged.detectable_change =
        ratio_from_log(std::max(floor, std::min(hurdles[i], own_hurdles[i]))) - 1;

    const bool stands_alone =
        (latest.rise > hurdles[i] && latest.is_new_ground()) || own[i].rise > own_hurdles[i];
    if (change > floor &&
        (stands_alone || (code_changed && latest.is_unusual(least) && latest.rise > 0))) {
      judged.verdict = Verdict::slower;
    } else if (change < -floor && latest.rise < 0 && latest.is_unusual(floor)) {
      judged.verdict = Verdict::faster;
    }
    if (judged.verdict != Verdict::inconclusive) {
      judged.message.clear();
    } else if (change > floor && latest.is_unusual(floor)) {
      judged.message = is_busy ? "most cases of this run were slow, as on a busy runner"
                               : "unusual, but one time may be a blip; `history` will tell";
    } else if (change > std::log1p(judged.threshold)) {
      judged.message = "within the noise of earlier runs";
    }
  }
  return verdicts;
}

}  // namespace gpukit
