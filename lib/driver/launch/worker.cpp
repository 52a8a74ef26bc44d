// The driver's handle on a worker: asks for cases, and survives whatever the process does.
#include "driver/launch/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/launch/invocation.hpp"
#include "driver/launch/process.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// A GPU runtime needs seconds to start or end, however short the limit for a case is.
double start_timeout_s(const WorkerOptions& options) { return std::max(options.timeout_s, 10.0); }

/// After this many, the remaining cases fail at once instead of each waiting for a start.
constexpr int max_failed_starts = 3;

std::string with_output_of(std::string message, Process* process) {
  return with_last_output(std::move(message), process == nullptr ? "" : process->last_output());
}

template <class Decode>
auto decoded(const std::string& line, const Decode& decode) {
  try {
    return decode(line);
  } catch (const Error& error) {
    throw NoAnswer(Status::error,
                   fmt::format("sent garbage: {} ({})", in_quotes(line), error.what()));
  }
}

/// An outcome that is well formed may still claim a pass that it has not earned.
void require_answer_to(const Request& request, const Outcome& outcome) {
  const auto refuse = [](const std::string& what) { throw NoAnswer(Status::error, what); };
  if (outcome.id != request.spec.id) refuse("answered for another case, " + in_quotes(outcome.id));
  const bool is_checked = request.check || (request.sampling && request.check_timed);
  if (outcome.status == Status::passed && is_checked && !outcome.validation) {
    refuse("reported a pass without a check");
  }
  if (is_measured(outcome.status) && request.sampling && !outcome.round) {
    refuse("reported success without timings");
  }
}

}  // namespace

Catalogue read_catalogue(const WorkerOptions& options) {
  Worker worker(options);
  worker.start();
  return worker.catalogue();
}

Worker::Worker(WorkerOptions options) : options_(std::move(options)) {}
Worker::~Worker() = default;

bool Worker::start() {
  if (process_) return true;
  if (failed_starts_ >= max_failed_starts) return false;
  try {
    process_ = std::make_unique<Process>(
        spawn_server(padded_path(options_.path, options_.path_length), worker_flags(options_),
                     worker_environment(current_environment())),
        options_.echo);
    catalogue_ = decoded(process_->receive(start_timeout_s(options_)), decode_catalogue);
    failed_starts_ = 0;
  } catch (const Error& error) {
    catalogue_.worker.error = with_output_of(fmt::format("it {}", error.what()), process_.get());
    process_.reset();
    ++failed_starts_;
  }
  catalogue_.worker.path = options_.path;
  return process_ != nullptr;
}

Outcome Worker::run(const Request& request) {
  Outcome outcome;
  outcome.id = request.spec.id;
  try {
    if (!start()) throw NoAnswer(Status::error, "could not start: " + catalogue_.worker.error);
    process_->send(encode(request));
    Outcome answer = decoded(process_->receive(options_.timeout_s), decode_outcome);
    require_answer_to(request, answer);
    outcome = std::move(answer);
  } catch (const NoAnswer& failure) {
    outcome.status = failure.status();
    outcome.message = with_output_of(fmt::format("the worker {}", failure.what()), process_.get());
  }
  // A wrong kernel may have damaged the heap, and an error may have left a GPU unusable.
  if (!is_measured(outcome.status) && outcome.status != Status::unsupported) process_.reset();
  return outcome;
}

void Worker::pause() {
  if (process_) process_->stop();
}

std::string Worker::finish() {
  const std::unique_ptr<Process> process = std::move(process_);
  try {
    if (process) process->finish(start_timeout_s(options_));
    return {};
  } catch (const NoAnswer& failure) {
    return with_output_of(
        fmt::format("{}: after its last case, the worker {}", options_.path, failure.what()),
        process.get());
  }
}

std::string Worker::command_for(const Request& request) const {
  return reproduce_command(options_, request);
}

std::string Worker::profile_command_for(const Request& request) const {
  return profile_command(options_, request);
}

}  // namespace gpukit
