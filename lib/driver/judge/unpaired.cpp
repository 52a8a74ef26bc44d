// Judges runs that were not made in alternation, allowing for the drift between them.
#include "driver/judge/unpaired.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "driver/judge/verdict.hpp"
#include "driver/stats/levels.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

bool has_rounds(const UnpairedCase& unpaired) { return rounds_of(unpaired) >= least_repeats; }

/// The change in the median, with the error that the rounds show.
Estimate change_within_runs(const UnpairedCase& unpaired) {
  if (!has_rounds(unpaired)) return {};
  return difference_of(log_time_of(*unpaired.before), log_time_of(*unpaired.after));
}

/// The change to the new run's fastest round, with the error that the old run's rounds show.
Estimate least_change(const UnpairedCase& unpaired) {
  if (!has_rounds(unpaired)) return {};
  const Estimate before = log_time_of(*unpaired.before);
  const double fastest = log_time(std::ranges::min(round_times(*unpaired.after)));
  return {fastest - before.value, std::numbers::sqrt2 * before.standard_error,
          before.degrees_of_freedom};
}

/// The new best time against the level of the old code's runs, with the noise between those.
Estimate change_between_runs(const UnpairedCase& unpaired) {
  if (rounds_of(unpaired) == 0) return {};
  std::vector<double> logs = logarithms(unpaired.earlier_best_s);
  logs.push_back(log_time(best_time(*unpaired.before)));
  const auto runs = static_cast<double>(logs.size());
  return {log_time(best_time(*unpaired.after)) - median(logs),
          noise_of(logs) * std::sqrt(1 + 1 / runs), runs - 1};
}

/// How far a best time may move by chance. The assumed drift gives way as earlier runs come in.
double drift_limit(const UnpairedCase& unpaired, Estimate between, std::size_t cases,
                   double assumed_drift) {
  const auto runs = static_cast<double>(unpaired.earlier_best_s.size() + 1);
  const double assumed = std::log1p(std::max(unpaired.threshold, assumed_drift / std::sqrt(runs)));
  if (between.degrees_of_freedom == 0) return assumed;
  // A run's best time is free of blips, unless it is its only one.
  if (!has_rounds(unpaired)) {
    between.degrees_of_freedom = std::min(between.degrees_of_freedom, blip_freedom);
  }
  return std::max(assumed, noise_floor(between, cases));
}

/// What a change is held to, beside the test on its median. All are logarithms.
struct Drift {
  double from_level = 0;  ///< How far the new best time lies from those of the old code's runs.
  double limit = 0;       ///< How far a best time may move by chance.
  double busy_limit = 0;  ///< How far a busy spell may move a median.
  bool is_vouched_for = false;  ///< The best time is more than one time, which may be a blip.
};

/// A busy spell can cover most of a run and move its median, but it only ever adds time, and seldom
/// to every sample. So a verdict on the medians stands only if the best time agrees with it, or if
/// they moved further than a busy spell would take them.
void allow_for_drift(ComparedCase& judged, const Drift& drift) {
  const double change = std::log(*judged.ratio);
  const double from_old = std::log(*judged.best_ratio);
  const double sign = change > 0 ? 1 : -1;
  const double best_change = std::min(sign * from_old, sign * drift.from_level);
  const double busy_limit = std::max(drift.limit, drift.busy_limit);
  const double needed = drift.is_vouched_for ? drift.limit : busy_limit;
  judged.detectable_change = std::max(*judged.detectable_change,
                                      ratio_from_log(needed) * *judged.ci_high / *judged.ratio - 1);
  const auto signed_percent = [](double log_ratio) {
    return (log_ratio < 0 ? "" : "+") + in_percent(ratio_from_log(log_ratio) - 1);
  };
  if (judged.verdict == Verdict::same && std::abs(from_old) > drift.limit) {
    judged.verdict = Verdict::inconclusive;
    judged.message = fmt::format("the best time moved by {}, but not the median with it",
                                 signed_percent(from_old));
  } else if (judged.verdict == Verdict::slower || judged.verdict == Verdict::faster) {
    const bool has_median = std::cmp_greater_equal(judged.rounds, least_repeats);
    if (best_change > needed || (has_median && std::abs(change) > busy_limit)) return;
    judged.verdict = Verdict::inconclusive;
    judged.message = has_median ? fmt::format("the best time moved by only {}, and can drift {}",
                                              signed_percent(sign * best_change),
                                              in_percent(ratio_from_log(needed) - 1))
                                : "one time may be a blip; `history` will tell";
  }
}

ComparedCase judge_case(const UnpairedCase& unpaired, const Estimate& within, const Estimate& least,
                        const Estimate& between, const Drift& drift, std::size_t cases) {
  const Result& before = *unpaired.before;
  const Result& after = *unpaired.after;
  ComparedCase judged;
  judged.id = after.spec.id;
  judged.threshold = unpaired.threshold;
  if (rounds_of(unpaired) == 0) {
    judged.message = "not timed: only `run` times its cases";
    return judged;
  }
  const double old_s = median(round_times(before));
  const double new_s = median(round_times(after));
  Estimate change = has_rounds(unpaired) ? within : between;
  change.value = log_time(new_s) - log_time(old_s);
  if (!has_rounds(unpaired)) change.standard_error *= std::numbers::sqrt2;
  if (shows_its_noise(unpaired)) {
    judged = judge_change(judged.id, change, {unpaired.threshold, cases});
    // A slowdown that is ragged must not hide in its own spread.
    if (has_rounds(unpaired) && judged.verdict == Verdict::inconclusive &&
        least.value > std::max(std::log1p(judged.threshold), noise_floor(least, cases))) {
      judged.verdict = Verdict::slower;
      judged.message.clear();
    }
  } else {
    judged.ratio = ratio_from_log(change.value);
    judged.message = fmt::format("too few rounds: it takes {} a side, or {} runs in --history",
                                 least_repeats, least_repeats - 1);
  }
  judged.best_ratio = ratio_from_log(log_time(best_time(after)) - log_time(best_time(before)));
  judged.mean_ratio = ratio_from_log(log_time(mean_time(after)) - log_time(mean_time(before)));
  judged.old_median_s = old_s;
  judged.new_median_s = new_s;
  judged.rounds = static_cast<int>(rounds_of(unpaired));
  if (shows_its_noise(unpaired)) allow_for_drift(judged, drift);
  return judged;
}

}  // namespace

std::size_t rounds_of(const UnpairedCase& unpaired) {
  return std::min(round_count(*unpaired.before), round_count(*unpaired.after));
}

bool shows_its_noise(const UnpairedCase& unpaired) {
  const std::size_t rounds = rounds_of(unpaired);
  return rounds > 0 && std::max(rounds, unpaired.earlier_best_s.size() + 1) >= least_repeats;
}

std::vector<ComparedCase> judge_unpaired(const std::vector<UnpairedCase>& cases,
                                         double assumed_drift) {
  const std::vector<Estimate> within = moderated(mapped(cases, change_within_runs));
  const std::vector<Estimate> between = moderated(mapped(cases, change_between_runs));
  const std::vector<Estimate> least = moderated(mapped(cases, least_change));
  std::vector<Drift> drifts;
  std::size_t moved = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const double limit = drift_limit(cases[i], between[i], cases.size(), assumed_drift);
    drifts.push_back({between[i].value, limit, busy_drifts * std::log1p(assumed_drift)});
    moved += std::abs(between[i].value) > limit ? 1 : 0;
  }
  std::vector<ComparedCase> verdicts;
  verdicts.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    // A blip strikes one case or two, and changed code often more.
    drifts[i].is_vouched_for = has_rounds(cases[i]) || moved >= least_repeats;
    verdicts.push_back(
        judge_case(cases[i], within[i], least[i], between[i], drifts[i], cases.size()));
  }
  return verdicts;
}

}  // namespace gpukit
