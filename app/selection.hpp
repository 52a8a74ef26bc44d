// The flags that several subcommands share: which cases, how to time them, and on which workers.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "driver/plan/selection.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

/// The flags of `setting_table`.
std::vector<Option> setting_options(SettingGroup group, const Settings& defaults = {});

/// `--suite`, `--config`, `--case`, a flag for each axis, `--seed`, `--timeout` and `--tag`.
std::vector<Option> selection_options(const std::string& default_suite);

/// `--rounds`, `--cold`, and when sampling stops.
std::vector<Option> sampling_options(const Settings& defaults = {});

/// `--simd`, `--device` and `--verbose`.
std::vector<Option> process_options();

/// `--worker`.
Option worker_option();

/// `--quiet`.
Option quiet_option();

Selection selection_from(const Arguments& arguments, const std::string& default_suite);

/// From the process flags, for `open_workers`.
WorkerOptions worker_options_from(const Arguments& arguments, const Settings& settings);

/// Those that `--worker` names, or else those beside this program.
std::vector<std::string> worker_paths(const Arguments& arguments);

}  // namespace gpukit
