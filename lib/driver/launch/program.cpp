// A program that knows nothing of gpukit, as a source of outcomes.
#include "driver/launch/program.hpp"

#include <unistd.h>

#include <filesystem>

#include "driver/launch/invocation.hpp"
#include "driver/launch/program_run.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

Outcomes ForeignProgram::measure(const Request& /*request*/) const {
  const ProgramRun run = run_to_end(options_, options_.arguments, current_environment());
  Outcome total = unchecked_outcome(total_case, {run.seconds});
  total.warnings = run.warnings;
  return {{total_case, total}};
}

std::unique_ptr<ForeignProgram> make_program(const ProgramOptions& options) {
  if (options.kind == ProgramKind::gbench) return make_gbench_program(options);
  if (options.kind == ProgramKind::kokkos) return make_kokkos_program(options);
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

Outcome ProgramSource::run(const Request& request) {
  const std::string& id = request.spec.id;
  Outcome failed;
  failed.id = id;
  try {
    if (failure_) throw NoAnswer(*failure_);
    if (outcomes_.empty() || !program_->times_all_cases_at_once()) {
      outcomes_ = program_->measure(request);
    }
  } catch (const NoAnswer& failure) {
    if (program_->times_all_cases_at_once()) failure_ = failure;
    failed.status = failure.status();
    failed.message = std::string("the program ") + failure.what();
    return failed;
  }
  if (outcomes_.contains(id)) return outcomes_.at(id);
  failed.message = "this run of the program lacked the case. If it comes and goes, --exclude it";
  return failed;
}

std::string ProgramSource::command_for(const Request& request) const {
  std::vector<std::string> words = program_->arguments_for(request.spec.id);
  words.insert(words.begin(), program_->options().path);
  return shell_command(words);
}

std::string ProgramSource::profile_command_for(const Request& request) const {
  return std::string(cpu_profiler) + ' ' + command_for(request);
}

}  // namespace gpukit
