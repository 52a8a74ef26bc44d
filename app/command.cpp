// The list of subcommands, and access to what the user typed.
#include "command.hpp"

namespace gpukit {

std::vector<Command> all_commands() {
  return {
      run_command(),     validate_command(), selftest_command(), list_command(),   info_command(),
      compare_command(), ab_command(),       fleet_command(),    report_command(), schema_command(),
  };
}

Arguments::Arguments(std::map<std::string, std::vector<std::string>> given)
    : given_(std::move(given)) {}

bool Arguments::has(const std::string& name) const { return given_.contains(name); }

std::optional<std::string> Arguments::value(const std::string& name) const {
  const std::vector<std::string> all = values(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::values(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>{};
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
