// How cases are measured and judged. None of it is part of a case id.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

inline constexpr int most_rounds = 10'000;

struct Settings {
  int rounds = 5;
  /// `run` adds rounds until it has lasted this long, so that one busy spell cannot cover it all.
  std::optional<double> min_duration_s;
  std::uint64_t seed = 1;
  double timeout_s = 120;  ///< For one round of one case.
  Sampling sampling;
  bool ceilings = true;  ///< Whether `run` measures the hardware's limits too.
  std::map<std::string, std::string> tags;

  double threshold = 0.05;
  /// Globs over case ids, each with its own threshold. The last that matches wins.
  std::vector<std::pair<std::string, double>> thresholds;
  double time_limit_s = 50;  ///< What `ab` may spend on one job.
};

}  // namespace gpukit
