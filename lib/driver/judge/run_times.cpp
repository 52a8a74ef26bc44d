// The figures that stand for one case in one stored run.
#include "driver/judge/run_times.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "driver/documents/documents.hpp"
#include "driver/judge/verdict.hpp"
#include "driver/stats/timing.hpp"

namespace gpukit {

std::vector<double> round_times(const Result& result) {
  if (!is_timed(result)) return {};
  std::vector<double> times = round_medians(result.timing->rounds);
  if (times.empty()) times.push_back(result.timing->median_s);
  return times;
}

double best_time(const Result& result) {
  if (!is_timed(result)) return 0;
  double best = HUGE_VAL;
  double second = HUGE_VAL;
  for (const Round& round : result.timing->rounds) {
    if (round.samples_s.empty()) continue;
    const double fastest = *std::min_element(round.samples_s.begin(), round.samples_s.end());
    second = std::min(second, std::max(best, fastest));
    best = std::min(best, fastest);
  }
  if (second != HUGE_VAL) return second;
  return best != HUGE_VAL ? best : result.timing->median_s;
}

std::size_t round_count(const Result& result) {
  if (!is_timed(result) || !result.timing->summary) return round_times(result).size();
  return static_cast<std::size_t>(std::min<std::int64_t>(result.timing->summary->count, INT_MAX));
}

std::vector<double> round_means(const Timing& timing) {
  if (timing.summary) return {timing.summary->mean_s};
  std::vector<double> means;
  for (const Round& round : timing.rounds) {
    if (!round.samples_s.empty()) means.push_back(mean_of(round.samples_s));
  }
  if (means.empty()) means.push_back(timing.median_s);
  return means;
}

double mean_time(const Result& result) {
  return std::max(mean_of(round_times(result)), median(round_means(*result.timing)));
}

Estimate log_time_of(const Result& result) {
  const std::vector<double> rounds = round_times(result);
  Estimate estimate = trimmed_mean(logarithms(rounds), trim);
  estimate.value = log_time(median(rounds));
  if (const auto& summary = result.timing->summary) {
    const auto count = static_cast<double>(summary->count);
    estimate.standard_error = summary->deviation_s / summary->mean_s / std::sqrt(count);
    estimate.degrees_of_freedom = count - 1;
  }
  return estimate;
}

void add_missing_intervals(Report& report) {
  if (!is_imported(report.context)) return;
  for (Result& result : report.results) {
    if (!is_timed(result)) continue;
    Timing& timing = *result.timing;
    if (timing.summary) {
      const double margin = ratio_from_log(margin_of(log_time_of(result), interval_tail));
      timing.ci_low_s = std::min(timing.median_s, timing.summary->mean_s / margin);
      timing.ci_high_s = std::max(timing.median_s, timing.summary->mean_s * margin);
    } else if (timing.rounds.size() > 1) {
      timing = summarize_rounds(std::move(timing.rounds));
    }
  }
}

}  // namespace gpukit
