// The list of subcommands, and the grouping of their options.
#include "command.hpp"

namespace gpukit {

std::vector<Command> all_commands() {
  return {
      run_command(),  validate_command(), soak_command(),    selftest_command(),
      list_command(), info_command(),     compare_command(), history_command(),
      ab_command(),   fleet_command(),    report_command(),  schema_command(),
  };
}

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Option> under_heading(const std::string& heading, std::vector<Option> options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

}  // namespace gpukit
