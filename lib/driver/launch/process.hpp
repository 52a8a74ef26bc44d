// A running child that exchanges lines with us, with a deadline on every wait.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "driver/launch/spawn.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// The child gave no answer. The message continues "the worker ..." or "the program ...".
class NoAnswer : public Error {
 public:
  NoAnswer(Status status, const std::string& message) : Error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// `message`, and then `output` unless that is empty.
std::string with_last_output(std::string message, const std::string& output);

class Process {
 public:
  /// With `echo`, what the child prints is passed on to stderr.
  Process(Child child, bool echo) : child_(std::move(child)), echo_(echo) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the child's process group, and waits for it.
  ~Process();

  /// Continues a stopped child, and forgets what it has printed so far.
  void send(std::string_view line);

  /// The next line. Throws `NoAnswer` or `Interrupted`.
  std::string receive(double timeout_s);

  void stop();

  /// Closes the channel and waits. Throws `NoAnswer` unless the child then exits with status 0.
  void finish(double timeout_s);

  /// For a child that takes no requests. Returns the moment that it exits, with all that it wrote
  /// to the channel. Throws `NoAnswer` unless it exits with status 0, and `Interrupted`.
  /// Meanwhile `on_other_child` gets this one's number whenever another of our children changes.
  std::string run_to_end(double timeout_s, const std::function<void(pid_t)>& on_other_child);

  [[nodiscard]] pid_t pid() const { return child_.pid; }

  /// Once it has ended: the most that it, or any process that it waited for, had resident.
  [[nodiscard]] std::int64_t peak_bytes() const;

  /// The last lines that the child printed.
  std::string last_output();

 private:
  void resume();
  /// Takes in what has arrived, waiting up to `wait_s` for it or for `alarm` to be readable.
  void collect(double wait_s, int alarm = -1);
  void collect_output();
  bool has_ended();
  bool await_end(double timeout_s);
  /// Whether `happened` came true in time. Whatever the child sends meanwhile is dropped.
  bool await(double timeout_s, const std::function<bool()>& happened);

  Child child_;
  bool echo_;
  bool stopped_ = false;
  std::optional<std::string> ending_;  ///< How it ended: `exited with status 1`.
  bool ended_well_ = false;
  std::string received_;
  std::string unsent_;
  std::string output_tail_;
};

}  // namespace gpukit
