// Estimates and intervals; the only user of Boost.Math.
#include "driver/stats/statistics.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "driver/stats/constants.hpp"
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

double log_time(double seconds) { return std::log(std::max(seconds, 1e-15)); }

std::vector<double> logarithms(std::vector<double> values) {
  for (double& value : values) value = log_time(value);
  return values;
}

double mean_of(const std::vector<double>& values) {
  require_values(values);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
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
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {centre, std::sqrt(squares / (kept * (kept - 1))), kept - 1};
}

Estimate difference_of(const Estimate& before, const Estimate& after) {
  const double error = std::hypot(before.standard_error, after.standard_error);
  const auto weight = [error](const Estimate& side) {
    return (error > 0 ? std::pow(side.standard_error / error, 4) : 0.25) / side.degrees_of_freedom;
  };
  return {after.value - before.value, error, 1 / (weight(before) + weight(after))};
}

std::vector<Estimate> moderated(std::vector<Estimate> estimates) {
  std::vector<double> errors;
  for (const auto& [value, error, freedom] : estimates) {
    // An error from few values is more often too low than too high, by Wilson and Hilferty's
    // factor.
    if (freedom > 0) errors.push_back(error / std::pow(1 - 2 / (9 * freedom), 1.5));
  }
  if (errors.size() < 2) return estimates;
  const double borrowed = std::min(borrowed_freedom, static_cast<double>(errors.size() - 1));
  const double typical = median(std::move(errors));
  for (auto& [value, error, freedom] : estimates) {
    if (freedom == 0) continue;
    error = std::max(error, typical);
    freedom += borrowed;
  }
  return estimates;
}

double margin_of(const Estimate& estimate, double tail) {
  return student_quantile(estimate.degrees_of_freedom, tail) * estimate.standard_error;
}

Interval interval_of(const Estimate& estimate, double tail) {
  const double margin = margin_of(estimate, tail);
  return {estimate.value - margin, estimate.value + margin};
}

std::optional<Interval> median_interval_of_sorted(const std::vector<double>& sorted, double tail) {
  require_values(sorted);
  const std::size_t count = sorted.size();
  if (fair_coin_cdf(0, count) > tail) return std::nullopt;
  std::size_t outside = 0;
  for (std::size_t step = std::bit_floor(count); step > 0; step /= 2) {
    const std::size_t more = outside + step;
    if (2 * more < count && fair_coin_cdf(more, count) <= tail) outside = more;
  }
  return Interval{sorted[outside], sorted[count - 1 - outside]};
}

double student_quantile(double degrees_of_freedom, double tail) {
  const boost::math::students_t_distribution<double, InDoubles> student(degrees_of_freedom);
  return quantile(complement(student, tail));
}

}  // namespace gpukit
