// Compares the numbers that two programs print: `--check-output`.
#include "driver/run/output_check.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "driver/launch/program_run.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// The library's matcher recurses for each character.
constexpr std::size_t most_matched_bytes = 2000;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

void add_numbers(const std::string& text, std::size_t line, std::vector<PrintedNumber>& numbers) {
  std::size_t place = 0;
  for (const char* at = text.c_str(); *at != '\0';) {
    char* end = nullptr;
    const double value = std::isspace(static_cast<unsigned char>(*at)) ? 0 : std::strtod(at, &end);
    // `info` starts like `inf`.
    if (end != nullptr && end != at && (std::isfinite(value) || !is_word_letter(*end))) {
      numbers.push_back({value, line, place++});
      at = end;
    } else if (is_word_letter(*at)) {
      while (is_word_letter(*at)) ++at;
    } else {
      ++at;
    }
  }
}

double printed_error(double one, double other) {
  if (one == other || (std::isnan(one) && std::isnan(other))) return 0;
  const double error = std::abs(one - other) / std::max(std::abs(one), std::abs(other));
  return std::isnan(error) ? INFINITY : error;
}

std::optional<DataFinding> first_misprint(const std::vector<PrintedNumber>& before,
                                          const std::vector<PrintedNumber>& after,
                                          double tolerance) {
  DataFinding finding{.kernel = "", .view = "stdout", .case_id = total_case};
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    const double error = printed_error(before[i].value, after[i].value);
    if (error <= tolerance) continue;
    finding.index = static_cast<std::int64_t>(i);
    if (std::isfinite(before[i].value)) finding.old_value = before[i].value;
    if (std::isfinite(after[i].value)) finding.new_value = after[i].value;
    if (std::isfinite(error)) finding.relative_error = error;
    finding.message =
        fmt::format("Number {} on line {} of the output is {}, and was {} (relative error {:.2g}).",
                    after[i].place + 1, after[i].line, after[i].value, before[i].value, error);
    return finding;
  }
  if (before.size() == after.size()) return std::nullopt;
  finding.message = fmt::format("The matching lines of the output hold {} numbers, and held {}.",
                                after.size(), before.size());
  return finding;
}

}  // namespace

std::regex parse_line_pattern(std::string_view text) {
  try {
    return std::regex(text.begin(), text.end());
  } catch (const std::regex_error& error) {
    throw InputError(in_quotes(text) + " is not a regular expression: " + error.what());
  }
}

std::vector<PrintedNumber> numbers_printed(std::string_view output, const std::regex& pattern) {
  std::vector<PrintedNumber> numbers;
  for (std::size_t line = 1; !output.empty(); ++line) {
    std::string text(output.substr(0, output.find('\n')));
    output.remove_prefix(std::min(text.size() + 1, output.size()));
    if (text.ends_with('\r')) text.pop_back();
    if (std::regex_search(text.substr(0, most_matched_bytes), pattern)) {
      add_numbers(text, line, numbers);
    }
  }
  return numbers;
}

void compare_outputs(const ProgramOptions& old_side, const ProgramOptions& new_side,
                     const std::regex& pattern, double tolerance, DataVerdict& verdict) {
  const ProgramOptions* side = nullptr;
  const auto print = [&](const ProgramOptions& options) {
    side = &options;
    return numbers_printed(
        run_to_end(options, options.arguments, environment_of(options), true).standard_output,
        pattern);
  };
  try {
    const std::vector<PrintedNumber> before = print(old_side);
    if (before.empty()) {
      verdict.failures.emplace_back(
          "no line that the old side prints has a number and matches "
          "--check-output");
      return;
    }
    const std::optional<DataFinding> finding = first_misprint(before, print(new_side), tolerance);
    for (std::size_t runs = 0; finding && runs < steady_runs; ++runs) {
      const std::optional<DataFinding> own = first_misprint(before, print(old_side), tolerance);
      if (!own) continue;
      verdict.failures.push_back(
          "the old side does not repeat its own output; have --check-output match fewer lines, or "
          "give --tolerance. " +
          own->message);
      return;
    }
    if (finding) verdict.findings.push_back(*finding);
    verdict.coverage.output_numbers = finding ? finding->index.value_or(0) : std::ssize(before);
  } catch (const NoAnswer& failure) {
    verdict.failures.push_back(fmt::format("the {} side, while its output was read, {}",
                                           side == &old_side ? "old" : "new",
                                           without_arguments(failure.what(), *side)));
  }
}

}  // namespace gpukit
