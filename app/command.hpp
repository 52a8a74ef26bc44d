// A subcommand as plain data, from which parsing, help and shell completion all follow.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/plan/given.hpp"
#include "gpukit/protocol/exit_code.hpp"

namespace gpukit {

/// `once` refuses a second value. `repeated` takes one value each time. `many` takes every word up
/// to the next flag, as in `--history FILE...`.
enum class Arity { once, repeated, many };

struct Option {
  /// `--rounds`, or `OLD` for a positional argument. Those are required unless `many`.
  std::string name;
  /// The placeholder in the help, or empty for a switch. The shell completes file names for
  /// `FILE`, `DIR`, `PATH` and positional arguments.
  std::string value;
  std::string help;
  Arity arity = Arity::once;
  std::vector<std::string> choices = {};  ///< For completion only; the command checks the value.
  std::string alias = {};                 ///< `-o`.
  std::string heading = "Options";        ///< Where it stands in the help.
  std::string only_with = {};  ///< A flag without which this positional argument is not taken.
  bool takes_flags = false;    ///< Its value may start with `--`.

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
};

/// The name of the positional argument that takes all the words after `--`, as they are.
inline constexpr const char* passed_on_words = "ARGS";

/// What the user typed, by `Option::name`.
struct Arguments {
  Flags flags;

  [[nodiscard]] bool has(const std::string& name) const { return flags.contains(name); }
  [[nodiscard]] std::vector<std::string> values(const std::string& name) const {
    return has(name) ? flags.at(name) : std::vector<std::string>{};
  }
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(flags.at(name).back()) : std::nullopt;
  }

  /// `parser(value, extras...)` if the flag was given. A complaint starts with the flag's name.
  template <class Parser, class... Extras>
  [[nodiscard]] auto parsed(const std::string& name, const Parser& parser, Extras... extras) const {
    const auto parse = [&](const std::string& text) { return parser(text, extras...); };
    return has(name) ? std::optional(Given(name, *value(name)).parse(parse)) : std::nullopt;
  }
};

struct Example {
  std::string purpose;
  std::string arguments;  ///< What follows `gpukit-bench`.
};

struct Command {
  std::string name;
  std::string summary;  ///< One line.
  std::vector<Option> options;
  std::vector<Example> examples;
  /// `InputError` ends the program with `bad_input`, and any other exception with `incomplete`.
  ExitCode (*run)(const Arguments&) = nullptr;
};

/// Joins groups of options that several commands share.
std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second);

std::vector<Option> under_heading(const std::string& heading, std::vector<Option> options);

/// Whether `flag` is among the words before any `--`.
bool has_flag(const std::vector<std::string>& words, const std::string& flag);

/// `words` follow the subcommand's name. Throws `InputError`.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

std::string program_help(const std::vector<Command>& commands, int width);
std::string command_help(const Command& command, int width);

/// What the last of `words` could become. Nothing for a file name, which is the shell's job.
std::optional<std::vector<std::string>> completions(const std::vector<Command>& commands,
                                                    const std::vector<std::string>& words);

/// In the order of the help.
std::vector<Command> all_commands();

Command run_command();
Command validate_command();
Command soak_command();
Command selftest_command();
Command list_command();
Command info_command();
Command compare_command();
Command history_command();
Command ab_command();
Command fleet_command();
Command report_command();
Command schema_command();

}  // namespace gpukit
