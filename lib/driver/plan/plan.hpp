// From flags and configs to the cases that will run.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "driver/plan/selection.hpp"

namespace gpukit {

inline constexpr int max_cases = 100'000;

/// A suite or config with the flags applied, not yet held against any worker.
struct Config {
  Settings settings;
  CaseSet cases;
};

/// Finds every fault that shows without a catalogue, so call it before starting workers.
/// Throws `InputError`.
Config load_config(const Selection& selection);

/// The settings alone, for a command that runs nothing: the config need not list cases.
Settings load_settings(const Selection& selection);

struct SuiteInfo {
  std::string name;
  std::string description;
};
std::vector<SuiteInfo> built_in_suites();

struct PlannedCase {
  Case spec;
  std::size_t worker = 0;  ///< Index of the first catalogue with both the backend and the workload.
  int revision = 1;
  bool fresh_process = false;
  /// Why the workload does not offer this case, or empty. Report it as `unsupported`, unrun.
  std::string unsupported;
  bool has_relative_path = false;  ///< Among its parameters.
  int least_checks = 1;
  /// The exclusions, and the axes that the user gave, as opposed to a built-in suite or a default.
  std::shared_ptr<const Entry> fixed = {};
  bool is_drawn = false;  ///< Its shape was chosen by chance.
};

struct Plan {
  Settings settings;
  std::vector<PlannedCase> cases;  ///< In the config's order, each id once.
  /// What was asked for and is not there: a backend, or any case at all. The exit code is then 4.
  std::vector<std::string> unmet;
  std::vector<std::string> notes;  ///< What the user should be told, though nothing is wrong.
};

/// Catalogues of workers that did not start have no backends, and are passed over.
/// Throws `InputError`.
Plan make_plan(const Config& config, const std::vector<Catalogue>& catalogues);

bool is_excluded(const Case& spec, const Entry& entry);

/// For `Report::config`: a config with no glob, range or default left, and the same case ids.
JsonWriter resolved_config(const Plan& plan);

/// The first catalogue with both the backend and the workload of `spec`.
std::optional<std::size_t> worker_for(const Case& spec, const std::vector<Catalogue>& catalogues);

}  // namespace gpukit
