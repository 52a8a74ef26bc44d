// Hands the subcommands to CLI11, for parsing and for help. It is slow to compile, so no other
// source of the driver includes it.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::string_view program_footer = R"(Examples:
  # Check and time the quick suite
  gpukit-bench run -o report.json
  # Accept a new node, compiler or Kokkos
  gpukit-bench validate
  # Fail a CI job if the change is slower
  gpukit-bench ab base/build build

`gpukit-bench COMMAND --help` lists a command's flags, and `--version` prints the release.

Exit codes:
  0  Everything passed
  1  A regression, or a missed expectation
  2  Bad usage or input; nothing was run
  3  A wrong result
  4  Incomplete: a crash, error, time-out or interrupt, or nothing ran
)";

/// CLI11's help, wrapped to the terminal.
class WrappedHelp : public CLI::Formatter {
 public:
  explicit WrappedHelp(int width) : width_(width) {
    label("Positionals", "Arguments");
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_option(const CLI::Option* option, bool is_positional) const override {
    std::string name = replaced(make_option_name(option, is_positional), ",", ", ");
    if (!option->get_option_text().empty()) name += " " + option->get_option_text();
    if (option->get_allow_extra_args()) name += "...";
    return labelled_lines("  " + name, option->get_description(), 26, width_);
  }

  /// The options follow the arguments, which `--history PATH...` would otherwise take.
  std::string make_usage(const CLI::App* app, std::string name) const override {
    const std::string usage = replaced(Formatter::make_usage(app, name), " [OPTIONS]", "");
    const std::string own = replaced(trimmed(usage), " [ARGS...]", "");
    const bool passes_on = app->get_option_no_throw(passed_on_words) != nullptr;
    return own + (passes_on ? " [OPTIONS] [-- ARGS...]\n" : " [OPTIONS]\n");
  }

  std::string make_subcommand(const CLI::App* command) const override {
    return labelled_lines("  " + command->get_name(), command->get_description(), 12, width_);
  }

 private:
  int width_;
};

/// CLI11 alone would take `--cold=false` for `--cold`, and the next flag for a forgotten value.
void check_value(const Option& flag, const std::string& value) {
  if (flag.value.empty() && value != "true" && value != "1") {
    throw InputError(fmt::format("{} takes no value, but got {}", flag.name, in_quotes(value)));
  }
  if (value.starts_with("--") && !flag.takes_flags) {
    throw InputError(fmt::format("{} needs its {}, but is followed by {}", flag.name, flag.value,
                                 in_quotes(value)));
  }
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.alias.empty() ? option.name : option.alias + "," + option.name;
  const bool is_switch = !option.is_positional() && option.value.empty();
  const bool many = option.arity == Arity::many;
  CLI::Option* declared = is_switch ? app.add_flag(names) : app.add_option(names);
  declared->description(option.help)->group(option.heading)->allow_extra_args(many);
  if (option.is_positional()) return declared->expected(1, many ? -1 : 1);
  return declared->option_text(option.value)
      ->ignore_case()
      ->take_all()
      ->each([&option](const std::string& value) { check_value(option, value); });
}

std::string advice_on_stray(const Command& command, const std::string& word) {
  if (std::ranges::any_of(command.options, &Option::is_positional)) {
    return std::ranges::count(command.options, "--program", &Option::name) > 0
               ? "It is one argument too many. A --program's own go after --"
               : "It is one argument too many";
  }
  for (const Option& option : command.options) {
    if (holds(option.choices, word) || (option.name == "--config" && word.ends_with(".json"))) {
      return fmt::format("Put {} before it", option.name);
    }
  }
  return "Put commas and no spaces in a list, and quotes around a glob";
}

void refuse_leftovers(const Command& command, const CLI::App& app) {
  std::vector<std::string> flags;
  for (const CLI::Option* flag : app.get_options(&CLI::Option::nonpositional)) {
    flags.push_back(flag->get_name());
  }
  flags.emplace_back("--help");
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-')) {
      throw InputError(unknown_name("flag", word.substr(0, word.find('=')), flags));
    }
    throw InputError(fmt::format("{} belongs to no flag. {}; see `gpukit-bench {} --help`",
                                 in_quotes(word), advice_on_stray(command, word), command.name));
  }
}

/// No argument is `required` here: CLI11 would fill a forgotten NEW from the end of `--history`.
Arguments parse_own_words(const Command& command, const std::vector<std::string>& words) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  const auto declared =
      mapped(command.options, [&](const Option& option) { return declare(app, option); });
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    throw InputError(fmt::format("{} needs a value; see `gpukit-bench {} --help`",
                                 in_quotes(words.back()), command.name));
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
  refuse_leftovers(command, app);

  Arguments arguments;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Option& option = command.options[i];
    const std::vector<std::string>& values = declared[i]->results();
    if (option.arity == Arity::once && !option.value.empty() && values.size() > 1) {
      throw InputError(fmt::format("{} takes one value, but got {} and {}", option.name,
                                   in_quotes(values[0]), in_quotes(values[1])));
    }
    if (option.arity == Arity::once && option.is_positional() && values.empty()) {
      throw InputError(fmt::format("{} is missing: {}", option.name, option.help));
    }
    if (!values.empty()) arguments.flags[option.name] = values;
  }
  return arguments;
}

}  // namespace

bool has_flag(const std::vector<std::string>& words, const std::string& flag) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"), [&](const std::string& word) {
    return folded(word.substr(0, word.find('='))) == flag;
  });
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Command own = command;
  std::erase_if(own.options, [&](const Option& option) {
    return !option.only_with.empty() && !has_flag(words, option.only_with);
  });
  const bool passes_on = std::erase_if(own.options, [](const Option& option) {
                           return option.name == passed_on_words;
                         }) > 0;
  const auto mark = passes_on ? std::ranges::find(words, "--") : words.end();
  Arguments arguments = parse_own_words(own, {words.begin(), mark});
  if (mark == words.end()) return arguments;
  const std::vector<std::string> passed_on(mark + 1, words.end());
  for (const Option& option : own.options) {
    if (!option.is_positional() && has_flag(passed_on, option.name))
      note(fmt::format("{} stands after --, so it goes to the program", option.name));
  }
  arguments.flags[passed_on_words] = passed_on;
  return arguments;
}

std::string program_help(const std::vector<Command>& commands, int width) {
  CLI::App app("Checks and times array workloads on every Kokkos backend.\n", "gpukit-bench");
  app.formatter(std::make_shared<WrappedHelp>(width))->require_subcommand(1)->set_help_flag();
  for (const Command& command : commands) {
    app.add_subcommand(command.name, command.summary)->group("Commands");
  }
  return app.help().append(program_footer);
}

std::string command_help(const Command& command, int width) {
  CLI::App app(command.summary + '\n', "gpukit-bench " + command.name);
  app.formatter(std::make_shared<WrappedHelp>(width))->set_help_flag();
  for (const Option& option : command.options) {
    declare(app, option)->required(option.is_positional() && option.only_with.empty());
  }
  // Not as a footer, which later versions of CLI11 reflow.
  std::string text = replaced(app.help(), "\n\n\n", "\n\n") + "Examples:\n";
  for (const Example& example : command.examples) {
    text += fmt::format("  # {}\n  gpukit-bench {}\n", example.purpose, example.arguments);
  }
  return text;
}

}  // namespace gpukit
