// Estimates and intervals; the only user of Boost.Math.
#include "gpukit/analysis/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

/// Boost works in `long double` unless told not to, which is several times slower.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

void require_values(const std::vector<double>& values) {
  if (values.empty()) throw Error("a statistic needs at least one value");
}

/// The chance of at most `heads` heads in `tosses` fair tosses.
double fair_coin_cdf(std::size_t heads, std::size_t tosses) {
  return boost::math::ibeta(static_cast<double>(tosses - heads), static_cast<double>(heads + 1),
                            0.5, InDoubles());
}

}  // namespace

double median(std::vector<double> values) {
  require_values(values);
  const auto upper = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), upper, values.end());
  if (values.size() % 2 == 1) return *upper;
  return std::midpoint(*std::max_element(values.begin(), upper), *upper);
}

double log_time(double seconds) { return std::log(std::max(seconds, 1e-15)); }

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = log_time(value);
  return values;
}

Estimate trimmed_mean(std::vector<double> values, double fraction) {
  require_values(values);
  std::sort(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  const auto cut = static_cast<std::ptrdiff_t>(fraction * count);
  const auto first = values.begin() + cut;
  const auto last = values.end() - cut;
  const auto kept = static_cast<double>(last - first);
  const double centre = std::accumulate(first, last, 0.0) / kept;
  if (kept < 2) return {centre, 0, 0};

  // Winsorising moves each trimmed value to the nearest kept one.
  std::fill(values.begin(), first, *first);
  std::fill(last, values.end(), *(last - 1));
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {centre, std::sqrt(squares / (kept * (kept - 1))), kept - 1};
}

double margin_of(const Estimate& estimate, double tail) {
  return student_quantile(estimate.degrees_of_freedom, tail) * estimate.standard_error;
}

Interval interval_of(const Estimate& estimate, double tail) {
  const double margin = margin_of(estimate, tail);
  return {estimate.value - margin, estimate.value + margin};
}

std::optional<Interval> median_interval(std::vector<double> values, double tail) {
  require_values(values);
  const std::size_t count = values.size();
  if (fair_coin_cdf(0, count) > tail) return std::nullopt;
  std::size_t outside = 0;
  while (2 * (outside + 1) < count && fair_coin_cdf(outside + 1, count) <= tail) ++outside;
  std::sort(values.begin(), values.end());
  return Interval{values[outside], values[count - 1 - outside]};
}

double student_quantile(double degrees_of_freedom, double tail) {
  const boost::math::students_t_distribution<double, InDoubles> student(degrees_of_freedom);
  return quantile(complement(student, tail));
}

}  // namespace gpukit
