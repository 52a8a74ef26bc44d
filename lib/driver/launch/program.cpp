// A program that knows nothing of gpukit, as a source of outcomes.
#include "driver/launch/program.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "driver/documents/parts.hpp"
#include "driver/launch/invocation.hpp"
#include "driver/launch/kokkos_program.hpp"
#include "driver/launch/program_run.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

Environment environment_of(const ProgramOptions& options) {
  Environment environment = options.variables;
  environment.merge(current_environment());
  return environment;
}

std::string without_arguments(const std::string& message, const ProgramOptions& options) {
  constexpr std::size_t shortest_secret = 6;
  const std::size_t end = message.find('\n');
  if (options.record_arguments || end == std::string::npos) return message;
  std::vector<std::string> values;
  values.reserve(options.arguments.size());
  for (const std::string& word : options.arguments) {
    const std::size_t mark = word.find('=');
    const bool has_key = mark != std::string::npos && word.size() - mark > shortest_secret;
    values.push_back(has_key ? word.substr(mark + 1) : word);
  }
  const Environment known = runtime_settings(options.variables);
  for (const auto& [name, value] : options.variables) {
    if (!known.contains(name)) values.push_back(value);
  }
  // The longest go first, since one may hold another.
  std::ranges::sort(values, std::greater(), [](const std::string& value) { return value.size(); });
  std::string output = message.substr(end);
  for (const std::string& value : values) {
    if (value.size() >= shortest_secret) output = replaced(output, value, "***");
  }
  return message.substr(0, end) + output;
}

Outcomes ForeignProgram::measure(const Request& /*request*/) const {
  const ProgramRun run = run_to_end(options_, options_.arguments, environment_of(options_));
  Outcome total = unchecked_outcome(total_case, {run.seconds});
  total.warnings = run.warnings;
  total.peak_bytes = run.peak_bytes;
  return {{total_case, total}};
}

std::unique_ptr<ForeignProgram> make_program(const ProgramOptions& options) {
  if (options.kind == ProgramKind::gbench) return make_gbench_program(options);
  if (options.kind == ProgramKind::kokkos) return std::make_unique<KokkosProgram>(options);
  return std::make_unique<ForeignProgram>(options);
}

std::string find_program(const std::string& name) {
  std::vector<std::filesystem::path> paths = {name};
  if (name.find('/') == std::string::npos) {
    for (const std::string& folder : split(current_environment()["PATH"], ':')) {
      paths.push_back(std::filesystem::path(folder) / name);
    }
  }
  std::error_code ignored;
  for (const std::filesystem::path& path : paths) {
    if (!is_regular_file(path, ignored) || access(path.c_str(), X_OK) != 0) continue;
    // Only its folder is resolved, since a link's own name may matter to the program.
    return canonical(absolute(path).parent_path()) / path.filename();
  }
  throw InputError(in_quotes(name) + (exists(paths[0], ignored)
                                          ? " is not an executable file"
                                          : " does not exist. Build it first, or give its path"));
}

Request ProgramSource::without_suffix(Request request) const {
  request.spec.id.resize(request.spec.id.size() - program_->options().id_suffix.size());
  return request;
}

Outcome ProgramSource::run(const Request& request) {
  Outcome outcome = outcome_for(without_suffix(request));
  outcome.id = request.spec.id;
  return outcome;
}

Outcome ProgramSource::outcome_for(const Request& request) {
  const std::string& id = request.spec.id;
  Outcome failed;
  try {
    if (failure_) throw NoAnswer(*failure_);
    if (outcomes_.empty() || !program_->times_all_cases_at_once()) {
      outcomes_ = program_->measure(request);
      check_leftovers();
    }
  } catch (const NoAnswer& failure) {
    if (program_->times_all_cases_at_once()) failure_ = failure;
    failed.status = failure.status();
    failed.message = "the program " + without_arguments(failure.what(), program_->options());
    return failed;
  }
  if (outcomes_.contains(id)) return outcomes_.at(id);
  if (outcomes_.contains(total_case) && program_->is_trifle(id)) {
    Outcome absent = unchecked_outcome(id, {least_part_s});
    absent.part = {0, outcomes_.at(total_case).part->trifle_s};
    absent.counters["calls"] = 0;
    return absent;
  }
  failed.message = "this run of the program lacked the case. If it comes and goes, --exclude it";
  return failed;
}

/// A process that uses no CPU may be a helper, or may wait for a device. If both sides leave one,
/// it is taken for a helper.
void ProgramSource::check_leftovers() {
  for (const auto& [id, outcome] : outcomes_) {
    if (std::ranges::count(outcome.warnings, left_processes_code, &Warning::code) == 0) continue;
    program_->has_left_processes = true;
    if (!program_->baseline || program_->baseline->has_left_processes) return;
    throw NoAnswer(Status::error,
                   "left a process running, which the old one does not, so its time may not be "
                   "that of all its work. Have it wait for that process, or end it");
  }
}

std::string ProgramSource::command_for(const Request& request) const {
  const ProgramOptions& options = program_->options();
  std::vector<std::string> words = options.arguments;
  if (!options.record_arguments && !words.empty()) words = {arguments_placeholder};
  words.insert(words.begin(), options.path);
  std::ranges::move(program_->flags_for(without_suffix(request).spec.id),
                    std::back_inserter(words));
  // A variable's value may be a secret, as an argument may.
  std::vector<std::string> settings;
  const Environment known = runtime_settings(options.variables);
  for (const auto& [name, value] : options.variables) {
    const bool is_shown = options.record_arguments || known.contains(name);
    settings.push_back(name + '=' + (is_shown ? value : "VALUE"));
  }
  return (settings.empty() ? "" : "env " + shell_command(settings) + ' ') + shell_command(words);
}

std::string ProgramSource::profile_command_for(const Request& request) const {
  return std::string(cpu_profiler) + ' ' + command_for(request);
}

}  // namespace gpukit
