// Compares the numbers that two programs print: `--check-output`.
#pragma once

#include <regex>

#include "driver/judge/data_verdict.hpp"
#include "driver/launch/program.hpp"

namespace gpukit {

/// Nothing keeps rounding from growing in these runs, so it is wider than that of Views.
inline constexpr double default_output_tolerance = 1e-9;

struct PrintedNumber {
  double value;
  std::size_t line;   ///< Of the whole output, from 1.
  std::size_t place;  ///< Within the line, from 0.
  std::size_t words;  ///< A hash of the line's letters, by which it is known in another run.
};

/// Throws `InputError`.
std::regex parse_line_pattern(std::string_view text);

/// Those on the lines that match. Digits within a word, as in `L2`, are no number.
std::vector<PrintedNumber> numbers_printed(std::string_view output, const std::regex& pattern);

/// Runs each side, and adds to `verdict`. Throws only `Interrupted`.
void compare_outputs(const ProgramOptions& old_side, const ProgramOptions& new_side,
                     const std::regex& pattern, double tolerance, DataVerdict& verdict);

}  // namespace gpukit
