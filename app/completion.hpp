// Answers the shell's completion, so that its scripts hold no list of their own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command.hpp"

namespace gpukit {

/// What the last of `words` could become. Nothing where it is a file name, which the shell
/// completes better.
std::optional<std::vector<std::string>> completions(const std::vector<Command>& commands,
                                                    const std::vector<std::string>& words);

}  // namespace gpukit
