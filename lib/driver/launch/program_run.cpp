// Runs a foreign program once, to its end, and leaves no process of it behind.
#include "driver/launch/program_run.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>

#include "driver/launch/invocation.hpp"
#include "driver/launch/leftovers.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {

ProgramRun run_to_end(const ProgramOptions& options, const std::vector<std::string>& arguments,
                      const Environment& environment, bool keep_standard_output) {
  ProgramRun run;
  // A child starts as a copy of this process, whose spare memory would count towards its peak.
  malloc_trim(0);
  const Orphans orphans;
  std::optional<Process> process;
  try {
    const auto start = std::chrono::steady_clock::now();
    process.emplace(spawn_program(padded_path(options.path, options.path_length), arguments,
                                  environment, keep_standard_output),
                    options.echo);
    run.standard_output =
        process->run_to_end(options.timeout_s, std::bind_front(&Orphans::reap_all_but, &orphans));
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  } catch (const NoAnswer& failure) {
    throw NoAnswer(failure.status(), with_last_output(failure.what(), process->last_output()));
  } catch (const Error& error) {
    throw NoAnswer(Status::error, error.what());
  }
  const Leftovers left = watch_leftovers(orphans, process->pid(), [&] { process->last_output(); });
  run.last_output = process->last_output();
  run.peak_bytes = process->peak_bytes();
  run.seconds += left.overtime_s;
  if (left.state == Leftovers::State::working) {
    throw NoAnswer(Status::error,
                   "left work running in the background, so its time is not that of all its "
                   "work. Have it wait for the processes that it starts");
  }
  if (left.state == Leftovers::State::idle) {
    run.warnings.push_back({left_processes_code,
                            "The program did not wait for a process that it started. That was "
                            "killed, and any work that it had left is not in the time."});
  }
  return run;
}

Outcome unchecked_outcome(std::string id, std::vector<double> samples_s) {
  Outcome outcome;
  outcome.id = std::move(id);
  outcome.status = Status::unchecked;
  outcome.round.emplace().samples_s = std::move(samples_s);
  return outcome;
}

ResultFile::ResultFile(std::size_t bytes) : file_(memfd_create("gpukit-results", MFD_CLOEXEC)) {
  if (file_.is_open() && ftruncate(file_.descriptor(), static_cast<off_t>(bytes)) == 0) return;
  throw NoAnswer(Status::error, "could not be given a file for its results: " + errno_text());
}

ResultFile::ResultFile(std::string_view contents) : ResultFile() {
  if (write_all(file_.descriptor(), contents)) return;
  throw NoAnswer(Status::error, "could not be given a file: " + errno_text());
}

std::size_t ResultFile::size() const {
  return std::max<off_t>(lseek(file_.descriptor(), 0, SEEK_END), 0);
}

std::string ResultFile::piece(std::size_t start, std::size_t bytes) const {
  std::string text(bytes, '\0');
  const ssize_t count = pread(file_.descriptor(), text.data(), bytes, static_cast<off_t>(start));
  text.resize(std::max<ssize_t>(count, 0));
  return text;
}

std::string ResultFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), file_.descriptor());
}

std::string ResultFile::contents() const {
  try {
    return read_input(path(), {std::size_t{16} << 20, "16 MiB for the results of one run"});
  } catch (const InputError& error) {
    throw NoAnswer(Status::error,
                   fmt::format("left results that cannot be read: {}", error.what()));
  }
}

}  // namespace gpukit
