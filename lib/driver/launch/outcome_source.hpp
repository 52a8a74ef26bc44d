// What the scheduler needs of a program that it measures.
#pragma once

#include <string>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// At most one process at a time, which dies with this object. Calls throw only `Interrupted`.
class OutcomeSource {
 public:
  virtual ~OutcomeSource() = default;

  /// Starts a process unless there is one. If that fails, the catalogue's `worker.error` says why.
  virtual bool start() = 0;

  /// Starts or continues the process, and waits for the answer. A crash, a hang, garbage or a
  /// failure to start comes back as the outcome, and the next request gets a new process.
  virtual Outcome run(const Request& request) = 0;

  /// Returns once the process is stopped, so that its idle threads cannot disturb another's.
  virtual void pause() = 0;

  /// Lets the process end in good order. Returns what went wrong then, which is normally nothing.
  virtual std::string finish() = 0;

  /// The shell command that runs this request by itself.
  [[nodiscard]] virtual std::string command_for(const Request& request) const = 0;

  /// The shell command that runs it under a profiler, or nothing.
  [[nodiscard]] virtual std::string profile_command_for(const Request& /*request*/) const {
    return {};
  }

  /// As the latest process sent it.
  [[nodiscard]] virtual const Catalogue& catalogue() const = 0;
};

}  // namespace gpukit
