// gpukit-bench: finds the subcommand, runs it, and turns what it throws into an exit code.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include "command.hpp"
#include "console.hpp"
#include "driver/judge/gate.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

const Command& command_named(const std::vector<Command>& commands, const std::string& name) {
  const std::vector<std::string> names = mapped(commands, &Command::name);
  if (name.starts_with('-')) {
    throw InputError(in_quotes(name) + " must follow a subcommand. Accepted: " + joined(names));
  }
  return commands[index_of_name("subcommand", name, names)];
}

/// For scripts/completion. A failure tells the shell to complete a file name.
ExitCode print_completions(const std::vector<Command>& commands,
                           const std::vector<std::string>& words) {
  const auto candidates = completions(commands, words);
  if (candidates && !candidates->empty()) print(joined(*candidates, "\n") + "\n");
  return candidates ? ExitCode::ok : ExitCode::incomplete;
}

ExitCode dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = all_commands();
  const int width = terminal_style(STDOUT_FILENO).width;
  if (words.empty()) {
    std::fputs(program_help(commands, width).c_str(), stderr);
    return ExitCode::bad_input;
  }
  const std::string& first = words.front();
  const std::vector<std::string> rest(words.begin() + 1, words.end());
  if (first == "--complete") return print_completions(commands, rest);

  if (first == "--version") {
    print("gpukit-bench " GPUKIT_VERSION "\n");
  } else if (first == "help" || asks_for_help(first)) {
    print(rest.empty() ? program_help(commands, width)
                       : command_help(command_named(commands, rest.front()), width));
  } else if (std::any_of(rest.begin(), std::ranges::find(rest, "--"), asks_for_help)) {
    print(command_help(command_named(commands, first), width));
  } else {
    const Command& command = command_named(commands, first);
    return command.run(parse_arguments(command, rest));
  }
  return ExitCode::ok;
}

ExitCode run_program(const std::vector<std::string>& words) {
  ExitCode code = ExitCode::incomplete;
  try {
    return dispatch(words);
  } catch (const InputError& error) {
    note(error.what());
    code = ExitCode::bad_input;
  } catch (const std::bad_alloc&) {
    note("out of memory");
  } catch (const std::exception& error) {
    note(error.what());
  }
  // `git bisect run` would blame the commit for any other code.
  return has_flag(words, "--bisect") ? bisect_cannot_tell : code;
}

/// A closed pipe or a file-size limit must be an error with a message, not a silent death. And if
/// a standard descriptor is closed, no file or socket may take its number and get its output.
void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace
}  // namespace gpukit

int main(int argc, char** argv) {
  gpukit::prepare_process();
  return static_cast<int>(gpukit::run_program({argv + 1, argv + argc}));
}
