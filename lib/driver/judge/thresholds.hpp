// The smallest change that matters, case by case.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "gpukit/io/glob.hpp"

namespace gpukit {

struct Thresholds {
  /// Of the globs in `by_glob`, the last that matches wins.
  Thresholds(double otherwise = default_threshold,
             const std::vector<std::pair<std::string, double>>& by_glob = {});

  double otherwise;
  GlobSet globs;
  std::vector<double> values;  ///< One for each glob.
};

double threshold_of(const Thresholds& thresholds, std::string_view id);

/// The globs that match none of `ids`, and so are probably misspelt.
std::vector<std::string> unused_globs(const Thresholds& thresholds,
                                      const std::vector<std::string>& ids);

}  // namespace gpukit
