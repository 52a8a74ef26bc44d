// Reads a subcommand's words into its arguments. CLI11 is slow to compile, so only this includes
// it.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>

#include "command.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.alias.empty() ? option.name : option.alias + "," + option.name;
  if (option.is_positional()) {
    const bool many = option.arity == Arity::many;
    return app.add_option(names)
        ->expected(1, many ? CLI::detail::expected_max_vector_size : 1)
        ->allow_extra_args(many);
  }
  if (option.value.empty()) return app.add_flag(names)->ignore_case();
  // Repeats are all taken here, and refused below in words that say what to do.
  return app.add_option(names)
      ->type_name(option.value)
      ->ignore_case()
      ->allow_extra_args(option.arity == Arity::many)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void check_flag(const Option& option, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    if (option.value.empty() && value != "true" && value != "1") {
      throw InputError(fmt::format("{} takes no value, but got {}", option.name, in_quotes(value)));
    }
    if (value.starts_with("--")) {
      throw InputError(fmt::format("{} needs its {}, but is followed by {}", option.name,
                                   option.value, in_quotes(value)));
    }
  }
  if (option.arity == Arity::once && !option.value.empty() && values.size() > 1) {
    throw InputError(fmt::format("{} takes one value, but got {} and {}", option.name,
                                 in_quotes(values[0]), in_quotes(values[1])));
  }
}

std::string advice_on_stray(const Command& command, const std::string& word) {
  if (std::ranges::any_of(command.options, &Option::is_positional)) {
    return "It is one argument too many";
  }
  for (const Option& option : command.options) {
    if (holds(option.choices, word) || (option.name == "--config" && word.ends_with(".json"))) {
      return fmt::format("Put {} before it", option.name);
    }
  }
  return "Put commas and no spaces in a list, and quotes around a glob";
}

void refuse_leftovers(const Command& command, const std::vector<std::string>& leftovers) {
  std::vector<std::string> flags;
  for (const Option& option : command.options) {
    if (!option.is_positional()) flags.push_back(option.name);
  }
  flags.emplace_back("--help");
  for (const std::string& word : leftovers) {
    if (word == "--") continue;
    if (word.starts_with('-')) {
      throw InputError(unknown_name("flag", word.substr(0, word.find('=')), flags));
    }
    throw InputError(fmt::format("{} belongs to no flag. {}; see `gpukit-bench {} --help`",
                                 in_quotes(word), advice_on_stray(command, word), command.name));
  }
}

Arguments parse_own_words(const Command& command, const std::vector<std::string>& words) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const auto declared = mapped(command.options, std::bind_front(declare, std::ref(app)));
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ArgumentMismatch&) {
    throw InputError(fmt::format("{} needs a value; see `gpukit-bench {} --help`",
                                 in_quotes(words.back()), command.name));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see `gpukit-bench {} --help`", error.what(), command.name));
  }

  Flags given;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const Option& option = command.options[i];
    if (!option.is_positional()) check_flag(option, declared[i]->results());
    if (declared[i]->count() > 0) given[option.name] = declared[i]->results();
  }
  refuse_leftovers(command, app.remaining());
  for (const Option& option : command.options) {
    if (option.is_positional() && option.arity != Arity::many && !given.contains(option.name)) {
      throw InputError(fmt::format("{} is missing: {}", option.name, option.help));
    }
  }
  return {std::move(given)};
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
  if (mark != words.end()) arguments.flags[passed_on_words].assign(mark + 1, words.end());
  return arguments;
}

}  // namespace gpukit
