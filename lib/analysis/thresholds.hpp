// The smallest change that matters, case by case.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpukit {

struct Thresholds {
  double otherwise = 0.05;
  std::vector<std::pair<std::string, double>> by_glob = {};  ///< The last that matches wins.
};

double threshold_of(const Thresholds& thresholds, std::string_view id);

/// The globs that match none of `ids`, and so are probably misspelt.
std::vector<std::string> unused_globs(const Thresholds& thresholds,
                                      const std::vector<std::string>& ids);

}  // namespace gpukit
