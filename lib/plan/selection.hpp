// The flags that choose cases and settings, as they were typed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/plan/settings.hpp"

namespace gpukit {

/// A list has one string for each use of its flag, with the commas still in it.
struct Selection {
  std::string default_suite = "quick";  ///< Unless a suite, config, workload or case is named.
  Settings default_settings;            ///< The suite or config overrides these, and flags both.

  std::optional<std::string> suite;
  std::optional<std::string> config;
  std::vector<std::string> workloads;
  std::vector<std::string> cases;
  std::vector<std::string> excludes;  ///< `--exclude`: globs over case ids.

  std::vector<std::string> backends;
  std::vector<std::string> dtypes;
  std::vector<std::string> shapes;
  std::vector<std::string> axes;
  std::vector<std::string> variants;
  std::vector<std::string> layouts;
  std::vector<std::string> memories;
  std::vector<std::string> threads;
  std::vector<std::string> params;  ///< `--set KEY=VALUE`.

  std::vector<std::string> tags;  ///< `--tag KEY=VALUE`.

  /// By flag: `--rounds`, `--seed`, `--timeout`, `--budget`, `--precision`, `--min-samples`,
  /// `--max-samples`, `--cache`, `--ceilings`, `--threshold`, `--time-limit`.
  std::map<std::string, std::string> settings;
};

}  // namespace gpukit
