// What the program says, and where: the terminal, and the file that `-o` names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "command.hpp"
#include "driver/report/terminal.hpp"
#include "gpukit/io/output.hpp"

namespace gpukit {

/// Whether the descriptor is a terminal that can redraw a line.
bool is_interactive(int descriptor);

/// Colour only on a terminal, and never under `NO_COLOR`.
TerminalStyle terminal_style(int descriptor);

/// `label`, then `text` wrapped to `width` in a column that starts at `indent`.
std::string labelled_lines(const std::string& label, const std::string& text, std::size_t indent,
                           int width);

/// To stdout. Throws `Error` if the disk is full or the pipe closed.
void print(std::string_view text);

/// To stderr, after the program's name and with control characters spelt out.
void note(std::string_view message);

/// Calls `write_out` and gives the verdict. A failure to write never hides a graver verdict.
ExitCode exit_after(ExitCode verdict, const std::function<void()>& write_out);

/// `-o`, under the name `--output`.
Option output_option(std::string help);

/// The value of `-o`: a file, `-` for stdout, or nothing.
class Destination {
 public:
  /// Throws `InputError` if the file cannot be written, so make it before doing any work.
  explicit Destination(const std::optional<std::string>& path);

  /// Replaces the file by a whole one, or prints the text if there is no file.
  void write(std::string_view text) const;

  using Table = std::function<std::string(const TerminalStyle&)>;

  /// On stdout, or on stderr if `-o` took stdout.
  void show(const Table& table) const;

  /// Writes the JSON if `-o` was given, and shows the table even if that throws.
  void deliver(const std::function<std::string()>& json, const Table& table,
               const std::function<void()>& after_write = {}) const;

  /// Throws `InputError` if writing would destroy `input`.
  void protect(const std::string& input) const;

  [[nodiscard]] bool is_file() const { return output_ && !output_->is_stdout(); }
  [[nodiscard]] const std::string& path() const { return output_->path(); }
  [[nodiscard]] const std::optional<Output>& output() const { return output_; }

 private:
  std::optional<Output> output_;
};

}  // namespace gpukit
