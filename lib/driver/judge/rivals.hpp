// Finds the cases of a run that solve one problem in different ways, and which of them is fastest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/report.hpp"
#include "driver/stats/constants.hpp"

namespace gpukit {

struct Rival {
  const Result* result = nullptr;
  std::optional<double> speedup = {};  ///< The baseline's time over its own.
  bool speedup_is_clear = false;       ///< Noise does not explain its distance from 1.
};

/// Cases that differ only in their variant, and in parameters that tune a variant.
struct Rivals {
  /// The first is the baseline: `plain`, or else the first variant that was timed.
  std::vector<Rival> all;
  std::vector<std::string> tuning_params;
  /// The lowest time, and then those that it does not clearly beat. If it is alone, it has won.
  /// Empty unless two or more were timed.
  std::vector<const Result*> fastest;
};

/// Each result stands in exactly one set, and the sets are in the order of the run. They point into
/// the report.
std::vector<Rivals> find_rivals(const Report& report);

}  // namespace gpukit
