// Reads a subcommand's words into its arguments.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace gpukit {

/// `words` follow the subcommand's name. Throws `InputError`.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace gpukit
