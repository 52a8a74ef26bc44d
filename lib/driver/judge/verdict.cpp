// The rule that turns an estimated change in one case's time into a verdict.
#include "driver/judge/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/judge/findings.hpp"

namespace gpukit {
namespace {

std::string why_inconclusive(double log_change, const Bar& bar) {
  if (log_change <= std::log1p(bar.threshold)) {
    return fmt::format("the interval reaches past the {} threshold", in_percent(bar.threshold));
  }
  return bar.cases > 1 ? fmt::format("not significant among {} cases", bar.cases)
                       : "not significant";
}

}  // namespace

double ratio_from_log(double log_ratio) { return std::exp(std::clamp(log_ratio, -200.0, 200.0)); }

double noise_floor(const Estimate& log_ratio, std::size_t cases) {
  return margin_of(log_ratio, false_alarm_rate / static_cast<double>(cases));
}

double resolution_of(const Estimate& log_ratio, std::size_t cases) {
  return noise_floor(log_ratio, cases) + margin_of(log_ratio, miss_rate);
}

ComparedCase judge_change(std::string id, const Estimate& log_ratio, const Bar& bar) {
  const Interval interval = interval_of(log_ratio, interval_tail);
  const double hurdle = std::max(noise_floor(log_ratio, bar.cases), std::log1p(bar.threshold));

  ComparedCase judged;
  judged.id = std::move(id);
  judged.threshold = bar.threshold;
  judged.ratio = ratio_from_log(log_ratio.value);
  judged.ci_low = ratio_from_log(interval.low);
  judged.ci_high = ratio_from_log(interval.high);
  judged.detectable_change = ratio_from_log(hurdle + margin_of(log_ratio, interval_tail)) - 1;

  const double change = std::abs(log_ratio.value);
  if (change > hurdle) {
    judged.verdict = log_ratio.value > 0 ? Verdict::slower : Verdict::faster;
  } else if (std::max(-interval.low, interval.high) < std::log1p(bar.threshold)) {
    judged.verdict = Verdict::same;
  } else {
    judged.verdict = Verdict::inconclusive;
    judged.message = why_inconclusive(change, bar);
  }
  return judged;
}

bool is_far_slower(const ComparedCase& judged) {
  return is_far_slower(std::max(judged.ratio, judged.mean_ratio).value_or(1), judged.threshold,
                       judged.rounds == 1);
}

std::string in_percent(double fraction) {
  return fmt::format("{:g}%", std::round(fraction * 1000) / 10);
}

}  // namespace gpukit
