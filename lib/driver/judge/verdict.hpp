// The rule that turns an estimated change in one case's time into a verdict.
#pragma once

#include <cstddef>
#include <string>

#include "driver/documents/comparison.hpp"
#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {

/// What a change has to clear.
struct Bar {
  double threshold = default_threshold;
  std::size_t cases = 1;  ///< How many cases share `false_alarm_rate`.
};

/// Clamped, since two or three wild rounds can give an interval that JSON cannot hold.
double ratio_from_log(double log_ratio);

/// A change beyond this is significant, with Bonferroni's correction for the number of cases.
double noise_floor(const Estimate& log_ratio, std::size_t cases);

/// The smallest true change that an estimate this noisy would very likely find significant.
double resolution_of(const Estimate& log_ratio, std::size_t cases);

/// Judges the logarithm of new time over old, which must have degrees of freedom.
///
/// `slower` and `faster` need significance and a change beyond the threshold. `same` needs the
/// whole interval within the threshold. All else is `inconclusive`, and the message says why.
ComparedCase judge_change(std::string id, const Estimate& log_ratio, const Bar& bar);

/// Whether noise can be no excuse for it, by its median or by its mean.
bool is_far_slower(const ComparedCase& judged);

/// A fraction as the gate's messages spell it: `5%`, `12.3%`.
std::string in_percent(double fraction);

}  // namespace gpukit
