// Compares the numbers that two programs print: `--check-output`.
#include "driver/run/output_check.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <functional>
#include <map>

#include "driver/launch/program_run.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// The library's matcher recurses for each character.
constexpr std::size_t most_matched_bytes = 2000;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

void add_numbers(const std::string& text, std::size_t line, std::vector<PrintedNumber>& numbers) {
  std::string letters = text;
  // An `e` may belong to a number.
  std::erase_if(letters, [](unsigned char c) { return std::isalpha(c) == 0 || (c | 32) == 'e'; });
  const std::size_t words = std::hash<std::string>()(letters);
  std::size_t place = 0;
  for (const char* at = text.c_str(); *at != '\0';) {
    char* end = nullptr;
    const double value = std::isspace(static_cast<unsigned char>(*at)) ? 0 : std::strtod(at, &end);
    // `info` starts like `inf`.
    if (end != nullptr && end != at && (std::isfinite(value) || !is_word_letter(*end))) {
      numbers.push_back({value, line, place++, words});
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

using Wordings = std::map<std::size_t, std::vector<PrintedNumber>>;

Wordings by_wording(std::string_view output) {
  Wordings wordings;
  for (const PrintedNumber& number : numbers_printed(output, std::regex("")))
    wordings[number.words].push_back(number);
  return wordings;
}

/// Tells of a number on any line that the old side repeats and the new one does not. Timings do not
/// repeat, and a line that only one side prints is no result of both.
std::string other_difference(std::string_view before, std::string_view after, double tolerance,
                             const std::function<std::string()>& print_old) {
  const Wordings old_lines = by_wording(before);
  std::map<std::size_t, std::string> suspects;
  for (const auto& [words, numbers] : by_wording(after)) {
    if (!old_lines.contains(words)) continue;
    const auto finding = first_misprint(old_lines.at(words), numbers, tolerance);
    if (finding && finding->index) suspects[words] = finding->message;
  }
  for (std::size_t runs = 0; !suspects.empty() && runs < steady_runs; ++runs) {
    Wordings again = by_wording(print_old());
    std::erase_if(suspects, [&](const auto& suspect) {
      return first_misprint(old_lines.at(suspect.first), again[suspect.first], 0).has_value();
    });
  }
  if (suspects.empty()) return {};
  return suspects.begin()->second + " If that is a result, have --check-output match its line too.";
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
    return run_to_end(options, options.arguments, environment_of(options), true).standard_output;
  };
  try {
    const std::string old_output = print(old_side);
    const std::vector<PrintedNumber> before = numbers_printed(old_output, pattern);
    if (before.empty()) {
      verdict.failures.emplace_back(
          "no line that the old side prints has a number and matches "
          "--check-output");
      return;
    }
    const auto misprint_in = [&](const std::string& output) {
      return first_misprint(before, numbers_printed(output, pattern), tolerance);
    };
    const std::string new_output = print(new_side);
    const std::optional<DataFinding> finding = misprint_in(new_output);
    for (std::size_t runs = 0; finding && runs < steady_runs; ++runs) {
      const std::optional<DataFinding> own = misprint_in(print(old_side));
      if (!own) continue;
      verdict.failures.push_back(
          "the old side does not repeat its own output; have --check-output match fewer lines, or "
          "give --tolerance. " +
          own->message);
      return;
    }
    if (finding) {
      verdict.findings.push_back(*finding);
    } else {
      verdict.other_output =
          other_difference(old_output, new_output, tolerance, [&] { return print(old_side); });
    }
    verdict.coverage.output_numbers = finding ? finding->index.value_or(0) : std::ssize(before);
  } catch (const NoAnswer& failure) {
    verdict.failures.push_back(fmt::format("the {} side, while its output was read, {}",
                                           side == &old_side ? "old" : "new",
                                           without_arguments(failure.what(), *side)));
  }
}

}  // namespace gpukit
