// What the program says, and where: the terminal, and the file that `-o` names.
#include "console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_interactive(int descriptor) {
  return isatty(descriptor) != 0 && environment_value("TERM") != "dumb";
}

TerminalStyle terminal_style(int descriptor) {
  TerminalStyle style;
  style.colour = is_interactive(descriptor) && environment_value("NO_COLOR").empty();
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) style.width = size.ws_col;
  return style;
}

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

void print(std::string_view text) { write_stdout(text); }

void note(std::string_view message) {
  std::fputs(fmt::format("gpukit-bench: {}\n", printable_lines(message)).c_str(), stderr);
}

ExitCode exit_after(ExitCode verdict, const std::function<void()>& write_out) {
  try {
    write_out();
  } catch (const Error& error) {
    note(error.what());
    return worst(verdict, ExitCode::incomplete);
  }
  return verdict;
}

Option output_option(std::string help) {
  return {.name = "--output", .value = "FILE", .help = std::move(help), .alias = "-o"};
}

Destination::Destination(const std::optional<std::string>& path) {
  if (path) output_ = at_place("-o", [&] { return Output(*path); });
}

void Destination::write(std::string_view text) const {
  if (output_) {
    output_->write(text);
  } else {
    print(text);
  }
}

void Destination::show(const Table& table) const {
  if (output_ && output_->is_stdout()) {
    std::fputs(table(terminal_style(STDERR_FILENO)).c_str(), stderr);
  } else {
    print(table(terminal_style(STDOUT_FILENO)));
  }
}

void Destination::deliver(const std::function<std::string()>& json, const Table& table,
                          const std::function<void()>& after_write) const {
  try {
    if (output_) output_->write(json());
    if (after_write) after_write();
  } catch (const Error&) {
    exit_after(ExitCode::ok, [&] { show(table); });
    throw;
  }
  show(table);
}

void Destination::protect(const std::string& input) const {
  if (output_ && output_->is_file() && is_same_file(path(), input)) {
    throw InputError(fmt::format("-o: {} is also an input, and would be lost", in_quotes(path())));
  }
}

}  // namespace gpukit
