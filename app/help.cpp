// The text of `--help`.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "command.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t flag_column = 26;
constexpr std::size_t command_column = 12;

constexpr std::string_view exit_code_help = R"(
Exit codes:
  0  Everything passed
  1  A regression, or a missed expectation
  2  Bad usage or input; nothing was run
  3  A wrong result
  4  Incomplete: a crash, error, time-out or interrupt, or nothing ran
)";

std::string option_label(const Option& option) {
  std::string label = option.alias.empty() ? option.name : option.alias + ", " + option.name;
  if (!option.is_positional() && !option.value.empty()) label += " " + option.value;
  return option.arity == Arity::many ? label + "..." : label;
}

std::string examples_help(const std::vector<Example>& examples) {
  std::string text = "\nExamples:\n";
  for (const Example& example : examples) {
    text += fmt::format("  # {}\n  gpukit-bench {}\n", example.purpose, example.arguments);
  }
  return text;
}

}  // namespace

std::string labelled_lines(const std::string& label, const std::string& text, std::size_t indent,
                           int width) {
  const std::size_t limit = std::max<std::size_t>(std::min(width, 110), indent + 30);
  const bool label_fits = text_width(label) + 2 <= indent;
  std::string lines = label_fits ? "" : label + '\n';
  std::string lead = label_fits ? label : "";
  for (const std::string_view line : wrapped(trimmed(text), limit - indent)) {
    lines += fmt::format("{:{}}{}\n", std::exchange(lead, ""), indent, line);
  }
  return lines;
}

std::string program_help(const std::vector<Command>& commands, int width) {
  std::string text =
      "Checks and times array workloads on every Kokkos backend.\n\n"
      "Usage: gpukit-bench COMMAND [OPTIONS]\n"
      "       gpukit-bench COMMAND --help\n"
      "       gpukit-bench --version\n\nCommands:\n";
  for (const Command& command : commands) {
    text += labelled_lines("  " + command.name, command.summary, command_column, width);
  }
  text += examples_help({{"Check and time the quick suite", "run -o report.json"},
                         {"Accept a new node, compiler or Kokkos", "validate"},
                         {"Fail a CI job if the change is slower", "ab base/build build"}});
  return text.append(exit_code_help);
}

std::string command_help(const Command& command, int width) {
  std::string usage = "Usage: gpukit-bench " + command.name;
  std::string ending;
  std::vector<std::string> headings;
  std::map<std::string, std::string> sections;
  for (const Option& option : command.options) {
    if (option.name == passed_on_words) {
      ending = " [-- " + option_label(option) + "]";
    } else if (option.is_positional()) {
      usage += " " + (option.only_with.empty() ? option_label(option) : "[" + option.name + "]");
    }
    const std::string heading = option.is_positional() ? "Arguments" : option.heading;
    if (!sections.contains(heading)) headings.push_back(heading);
    sections[heading] +=
        labelled_lines("  " + option_label(option), option.help, flag_column, width);
  }
  std::string text = fmt::format("{}\n\n{} [OPTIONS]{}\n", command.summary, usage, ending);
  for (const std::string& heading : headings) {
    text += fmt::format("\n{}:\n{}", heading, sections[heading]);
  }
  return text + examples_help(command.examples);
}

}  // namespace gpukit
