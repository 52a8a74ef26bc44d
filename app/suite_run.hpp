// The way from flags to a report, which `run`, `validate`, `soak` and `selftest` share.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "driver/documents/report_command.hpp"
#include "driver/plan/selection.hpp"

namespace gpukit {

/// The flags that they all take, with the command's `own` among them.
std::vector<Option> suite_run_options(const std::string& default_suite,
                                      const std::vector<Option>& own);

/// Only the command `run` times its cases.
ExitCode run_suite(CommandKind command, const Selection& selection, const Arguments& arguments);

/// `run --program` and `validate --program`.
ExitCode run_program_suite(CommandKind command, const Arguments& arguments);

}  // namespace gpukit
