// What a look at a foreign program's data found, and how much of it was seen.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

enum class DataFault { differs, uninitialised, unrepeatable };
constexpr auto enum_names(DataFault) { return names("differs", "uninitialised", "unrepeatable"); }

struct DataFinding {
  DataFault kind = DataFault::differs;
  std::string kernel;  ///< Its label; or `host`, or a copy's id, for what was written between two.
  std::int64_t call = 0;  ///< Of that kernel, from 1.
  std::string view;
  std::optional<std::int64_t> index = {};
  std::optional<double> old_value = {};  ///< Absent where it is not finite, as are the next two.
  std::optional<double> new_value = {};
  std::optional<double> relative_error = {};
  std::string message = {};
  std::string case_id = {};  ///< The case that it fails.
};

/// Why a write to a View was not compared, or why its difference is no failure.
enum class SkipReason {
  unsteady,
  reordered,
  sensitive,
  no_counterpart,
  addresses,
  over_the_limit,
  ignored,
  device_memory,
};
constexpr auto enum_names(SkipReason) {
  return names("unsteady", "reordered", "sensitive", "no_counterpart", "addresses",
               "over_the_limit", "ignored", "device_memory");
}

struct SkippedWrites {
  SkipReason reason = SkipReason::unsteady;
  std::int64_t writes = 0;  ///< 0 in device memory, where none is seen.
  std::vector<std::string> views = {};
};

struct DataCoverage {
  std::int64_t calls = 0;  ///< Of kernels, in one run.
  std::int64_t watched_calls = 0;
  std::int64_t agreeing_writes = 0;
  std::vector<SkippedWrites> not_compared = {};
  std::int64_t output_numbers = 0;  ///< That `--check-output` found to agree.
};

}  // namespace gpukit
