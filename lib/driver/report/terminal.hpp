// Lays a description out for a terminal.
#pragma once

#include <string>

#include "driver/report/description.hpp"

namespace gpukit {

struct TerminalStyle {
  bool colour = false;
  int width = 100;  ///< Prose wraps here and minor columns give way. Commands are never cut.
};

/// Facts, tables, warnings, failures with their commands, and the verdict as the last line.
std::string terminal_text(const Description& description, const TerminalStyle& style);

std::string terminal_table(const auto& document, const TerminalStyle& style) {
  return terminal_text(describe(document, Detail::brief), style);
}

}  // namespace gpukit
