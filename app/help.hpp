// The text of `--help`.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace gpukit {

std::string program_help(const std::vector<Command>& commands, int width);
std::string command_help(const Command& command, int width);

/// `label`, then `text` wrapped to `width` in a column that starts at `indent`.
std::string labelled_lines(const std::string& label, const std::string& text, std::size_t indent,
                           int width);

}  // namespace gpukit
