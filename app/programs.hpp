// What `run` and `ab` share for `--program`: its flags, and the way from them to cases.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "driver/run/side.hpp"

namespace gpukit {

/// `--program`, and the arguments after `--`.
std::vector<Option> program_options();

/// From the flags and the config. Throws `InputError` for a flag that only suits workers.
Settings program_settings(const Arguments& arguments, const Settings& defaults);

/// A side for each of the positional arguments `names`. It may run the programs.
std::vector<Side> open_programs(const Arguments& arguments, const std::vector<std::string>& names,
                                const Settings& settings, const NewName& new_name,
                                const JobPlacement& placement = {});

}  // namespace gpukit
