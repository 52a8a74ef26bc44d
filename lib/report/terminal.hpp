// Runs, comparisons and fleets as tables for a terminal.
#pragma once

#include <string>

#include "gpukit/documents/comparison.hpp"
#include "gpukit/documents/fleet.hpp"
#include "gpukit/documents/report.hpp"

namespace gpukit {

struct TerminalStyle {
  bool colour = false;
  int width = 100;  ///< Prose wraps here and minor columns give way. Commands are never cut.
};

/// The whole account of a run: machine, results, warnings, failures with their commands, and the
/// verdict as the last line. A report without timings is summed up by workload.
std::string terminal_table(const Report& report, const TerminalStyle& style);

/// How the environments differ, the cases, what fails the gate, and the verdict.
std::string terminal_table(const Comparison& comparison, const TerminalStyle& style);

std::string terminal_table(const Fleet& fleet, const TerminalStyle& style);

}  // namespace gpukit
