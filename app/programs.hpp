// What `run`, `validate` and `ab` share for `--program`: its flags, and the way from them to cases.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "driver/run/side.hpp"

namespace gpukit {

/// `--program`, and the arguments after `--`.
std::vector<Option> program_options();

/// `PROGRAM`, for the commands that take one.
Option program_argument();

/// `--within`, for the commands that time.
Option within_option();

/// `--old-arg` and its like.
std::vector<Option> side_options();

ProgramKind program_kind(const Arguments& arguments);

/// Throws `InputError` if any of the flags is given without `--program`, or with another `kind`.
void require_program(const Arguments& arguments, const std::vector<std::string>& flags,
                     std::optional<ProgramKind> kind = {});

/// From the flags and the config. Throws `InputError` for a flag that only suits workers.
Settings program_settings(const Arguments& arguments, const Settings& defaults);

/// `OLD` and `NEW`. It may run them, as may the next.
Sides open_program_pair(const Arguments& arguments, const Settings& settings,
                        const NewName& new_name);

/// `PROGRAM`, once for each count of `--threads`.
std::vector<Side> open_program_sweep(const Arguments& arguments, const Settings& settings,
                                     const JobPlacement& placement);

}  // namespace gpukit
