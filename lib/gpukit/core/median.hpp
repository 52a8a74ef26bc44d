// The median, for the driver and the workers alike.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "gpukit/core/error.hpp"

namespace gpukit {

/// Throws `Error` if there are no values.
inline double median_of_sorted(const std::vector<double>& sorted) {
  if (sorted.empty()) throw Error("a median needs at least one value");
  return std::midpoint(sorted[(sorted.size() - 1) / 2], sorted[sorted.size() / 2]);
}

inline double median(std::vector<double> values) {
  if (values.size() > 2) {
    const auto upper = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), upper, values.end());
    std::iter_swap(upper - 1, std::max_element(values.begin(), upper));
  }
  return median_of_sorted(values);
}

}  // namespace gpukit
