// The driver's handle on a worker: asks for cases, and survives whatever the process does.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

class Process;

struct WorkerOptions {
  std::string path;
  int threads = 0;  ///< 0 is the user's `OMP_NUM_THREADS`, or else one for each usable core.
  std::optional<int> device = {};
  std::string simd = {};   ///< Empty for the best target.
  double timeout_s = 300;  ///< For one request.
  bool echo = false;       ///< Pass on to stderr whatever the worker prints.
};

/// Starts the worker for its catalogue alone. If it cannot start, `worker.error` gives the cause.
Catalogue read_catalogue(const WorkerOptions& options);

/// The shell command that has the worker run this request by itself.
std::string reproduce_command(const WorkerOptions& options, const Request& request);

/// At most one process at a time, started when it is first needed. It dies with this object, and
/// with the driver, however that ends. Use it from the main thread.
class Worker {
 public:
  explicit Worker(WorkerOptions options);
  Worker(Worker&&) noexcept;
  Worker& operator=(Worker&&) noexcept;
  ~Worker();

  /// Starts a process unless there is one. If that fails, the catalogue's `worker.error` says why.
  bool start();

  /// Starts or continues the process, and waits for the answer. A crash, a hang, garbage or a
  /// failure to start comes back as the outcome, with the cause and the worker's last output.
  /// After any failure the next request gets a new process. Throws only `Interrupted`.
  Outcome run(const Request& request);

  /// Returns once the process is stopped, so that its idle threads cannot disturb another's.
  void pause();

  /// Lets the process end in good order; the next request gets a new one. Returns what went wrong
  /// as it ended, which is normally nothing.
  std::string finish();

  [[nodiscard]] const WorkerOptions& options() const { return options_; }
  /// As the latest process sent it.
  [[nodiscard]] const Catalogue& catalogue() const { return catalogue_; }

 private:
  WorkerOptions options_;
  std::unique_ptr<Process> process_;
  Catalogue catalogue_;
  int failed_starts_ = 0;  ///< In a row.
};

}  // namespace gpukit
