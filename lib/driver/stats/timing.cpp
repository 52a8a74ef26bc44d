// Turns the rounds of one case into its timing.
#include "driver/stats/timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// Order statistics assume nothing about the noise, but reach 95% only from six rounds up. Below
/// that, Student's interval on the logarithms stands in, widened if need be to hold the median.
Interval timing_interval(const std::vector<double>& medians, double centre) {
  if (const auto exact = median_interval_of_sorted(medians, interval_tail)) return *exact;
  const Interval logs = interval_of(trimmed_mean(logarithms(medians), 0), interval_tail);
  return {std::min(centre, std::exp(logs.low)), std::max(centre, std::exp(logs.high))};
}

void insert_sorted(std::vector<double>& sorted, double value) {
  sorted.insert(std::upper_bound(sorted.begin(), sorted.end(), value), value);
}

}  // namespace

std::vector<double> round_medians(const std::vector<Round>& rounds) {
  std::vector<double> medians;
  for (const Round& round : rounds) {
    if (!round.samples_s.empty()) medians.push_back(median(round.samples_s));
  }
  return medians;
}

void RoundSummary::add(const Round& round) {
  for (const double sample : round.samples_s) min_s_ = std::min(min_s_, sample);
  if (!round.samples_s.empty()) insert_sorted(medians_, median(round.samples_s));
  if (!round.device_samples_s.empty()) insert_sorted(on_device_, median(round.device_samples_s));
}

Timing RoundSummary::timing() const {
  Timing timing;
  timing.median_s = median_of_sorted(medians_);
  timing.min_s = min_s_;
  if (!on_device_.empty()) timing.device_median_s = median_of_sorted(on_device_);
  if (medians_.size() > 1) {
    const Interval interval = timing_interval(medians_, timing.median_s);
    timing.ci_low_s = interval.low;
    timing.ci_high_s = interval.high;
  }
  return timing;
}

Timing summarize_rounds(std::vector<Round> rounds) {
  RoundSummary summary;
  for (const Round& round : rounds) summary.add(round);
  Timing timing = summary.timing();
  timing.rounds = std::move(rounds);
  return timing;
}

}  // namespace gpukit
