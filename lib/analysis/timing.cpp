// Turns the rounds of one case into its timing.
#include "gpukit/analysis/timing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpukit/analysis/statistics.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

constexpr double timing_tail = 0.025;

/// Order statistics assume nothing about the noise, but reach 95% only from six rounds up. Below
/// that, Student's interval on the logarithms stands in, widened if need be to hold the median.
Interval timing_interval(const std::vector<double>& medians, double centre) {
  if (const auto exact = median_interval(medians, timing_tail)) return *exact;
  const Interval logs = interval_of(trimmed_mean(logarithms(medians), 0), timing_tail);
  return {std::min(centre, std::exp(logs.low)), std::max(centre, std::exp(logs.high))};
}

}  // namespace

std::vector<double> round_medians(const std::vector<Round>& rounds) {
  std::vector<double> medians;
  for (const Round& round : rounds) {
    if (!round.samples_s.empty()) medians.push_back(median(round.samples_s));
  }
  return medians;
}

Timing summarize_rounds(std::vector<Round> rounds) {
  const std::vector<double> medians = round_medians(rounds);
  if (medians.empty()) throw Error("a timing needs at least one sample");

  Timing timing;
  timing.median_s = median(medians);
  timing.min_s = timing.median_s;
  std::vector<double> device_medians;
  for (const Round& round : rounds) {
    for (const double sample : round.samples_s) timing.min_s = std::min(timing.min_s, sample);
    if (!round.device_samples_s.empty()) device_medians.push_back(median(round.device_samples_s));
  }
  if (!device_medians.empty()) timing.device_median_s = median(device_medians);
  if (medians.size() > 1) {
    const Interval interval = timing_interval(medians, timing.median_s);
    timing.ci_low_s = interval.low;
    timing.ci_high_s = interval.high;
  }
  timing.rounds = std::move(rounds);
  return timing;
}

}  // namespace gpukit
