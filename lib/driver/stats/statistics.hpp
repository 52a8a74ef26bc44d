// Estimates and intervals, with no knowledge of what is measured.
#pragma once

#include <optional>
#include <vector>

#include "gpukit/core/median.hpp"

namespace gpukit {

struct Interval {
  double low = 0;
  double high = 0;
};

/// A location whose error follows Student's distribution.
struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  ///< Zero where the data say nothing about their own spread.
};

/// A time of zero, which a coarse clock can give, counts as a femtosecond.
double log_time(double seconds);
std::vector<double> logarithms(std::vector<double> values);

/// Throws `Error` if there are no values.
double mean_of(const std::vector<double>& values);

/// The mean without the lowest and highest `fraction` of the values, and Tukey and McLaughlin's
/// standard error for it. A fraction of 0 gives the ordinary mean and its standard error.
/// Throws `Error` if there are no values.
Estimate trimmed_mean(std::vector<double> values, double fraction);

/// `after` less `before`, with Welch's degrees of freedom. Both need some.
Estimate difference_of(const Estimate& before, const Estimate& after);

/// A few values can agree by luck. So no estimate counts as surer than the median one, and in
/// return each may lean on the others for degrees of freedom. Those that have none stay as they
/// are.
std::vector<Estimate> moderated(std::vector<Estimate> estimates);

/// The error that is exceeded with probability `tail`. It needs degrees of freedom.
double margin_of(const Estimate& estimate, double tail);

/// The interval that misses on each side with probability `tail`.
Interval interval_of(const Estimate& estimate, double tail);

/// The narrowest pair of order statistics that misses the median on each side with probability at
/// most `tail`, for any distribution. Nothing if there are too few values.
std::optional<Interval> median_interval_of_sorted(const std::vector<double>& sorted, double tail);

/// The value that Student's distribution exceeds with probability `tail`.
double student_quantile(double degrees_of_freedom, double tail);

}  // namespace gpukit
