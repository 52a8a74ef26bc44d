// A running child that exchanges lines with us, with a deadline on every wait.
#include "driver/launch/process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "driver/launch/awake_clock.hpp"
#include "driver/launch/interrupt.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t max_line_bytes = std::size_t{64} << 20;
constexpr std::size_t tail_bytes = 2000;

/// A process stuck in a device driver ignores even SIGKILL, and must not hang the run.
constexpr double kill_grace_s = 10;

/// Appends what can be read now, and closes the descriptor at its end.
template <class Read>
void read_available(OpenFile& from, std::string& into, const Read& read_some) {
  if (!from.is_open()) return;
  std::array<char, 65536> buffer;
  const ssize_t count = read_some(from.descriptor(), buffer.data(), buffer.size());
  if (count > 0) {
    into.append(buffer.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    from.close();
  }
}

/// The child is left unreaped, so that its number cannot pass to a stranger before we kill the
/// group. `si_pid` is 0 if none of `changes` has happened.
siginfo_t change_of(pid_t child, int changes) {
  siginfo_t change{};
  waitid(P_PID, child, &change, changes | WNOHANG | WNOWAIT);
  return change;
}

std::string describe_ending(const siginfo_t& ending) {
  if (ending.si_code == CLD_EXITED) return fmt::format("exited with status {}", ending.si_status);
  const int signal = ending.si_status;
  const char* hint = "";
  if (signal == SIGILL) hint = "; it may be built for a newer CPU than this one";
  if (signal == SIGKILL) hint = "; the system may have run out of memory";
  return fmt::format("was killed by signal {} ({}){}", signal, strsignal(signal), hint);
}

/// A descriptor that turns readable when a child ends. Polling would blur the time of that, and a
/// pidfd needs a newer kernel than many clusters have.
class ChildAlarm {
 public:
  ChildAlarm() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals_, &earlier_mask_);
    file_ = OpenFile(signalfd(-1, &signals_, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!file_.is_open()) throw NoAnswer(Status::error, "could not be watched: " + errno_text());
  }
  ChildAlarm(const ChildAlarm&) = delete;
  ChildAlarm& operator=(const ChildAlarm&) = delete;
  ~ChildAlarm() { sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr); }

  [[nodiscard]] int descriptor() const { return file_.descriptor(); }

  /// Whether it had gone off.
  [[nodiscard]] bool reset() const {
    signalfd_siginfo ignored{};
    return read(file_.descriptor(), &ignored, sizeof ignored) > 0;
  }

 private:
  sigset_t signals_{};
  sigset_t earlier_mask_{};
  OpenFile file_;
};

}  // namespace

std::string with_last_output(std::string message, const std::string& output) {
  if (!output.empty()) message += ". Its last output:\n" + output;
  return message;
}

Process::~Process() {
  kill(-child_.pid, SIGKILL);
  if (await_end(kill_grace_s)) waitpid(child_.pid, nullptr, 0);
}

void Process::send(std::string_view line) {
  resume();
  collect_output();
  output_tail_.clear();
  unsent_.append(line).push_back('\n');
}

std::string Process::receive(double timeout_s) {
  const double deadline_s = awake_seconds() + timeout_s;
  for (std::size_t searched = 0;;) {
    // Both are looked at before reading, so that an answer given just in time is not lost.
    const bool ended = has_ended();
    const double left_s = deadline_s - awake_seconds();
    collect(ended ? 0 : std::clamp(left_s, 0.0, longest_wait_s));
    throw_if_interrupted();

    if (const std::size_t end = received_.find('\n', searched); end != std::string::npos) {
      std::string line = received_.substr(0, end);
      received_.erase(0, end + 1);
      return line;
    }
    searched = received_.size();
    if (!received_.empty() && (received_.front() != '{' || received_.size() > max_line_bytes)) {
      throw NoAnswer(Status::error, "sent garbage: " + in_quotes(received_));
    }
    if (ended || !child_.channel.is_open()) {
      await_end(std::min(timeout_s, kill_grace_s));
      // A batch system signals every process of a job. That is no crash of the worker's.
      throw_if_interrupted();
      throw NoAnswer(Status::crashed, ending_.value_or("closed its connection"));
    }
    if (left_s <= 0) {
      throw NoAnswer(Status::timed_out,
                     fmt::format("gave no answer in {:g} s and was killed", timeout_s));
    }
  }
}

void Process::stop() {
  if (std::exchange(stopped_, true)) return;
  // The signal is repeated, since a batch system that continues the job can undo it.
  await(kill_grace_s, [this] {
    kill(-child_.pid, SIGSTOP);
    return change_of(child_.pid, WSTOPPED | WEXITED).si_pid != 0;
  });
}

void Process::resume() {
  if (std::exchange(stopped_, false)) kill(-child_.pid, SIGCONT);
}

void Process::finish(double timeout_s) {
  resume();
  shutdown(child_.channel.descriptor(), SHUT_WR);
  const auto has_exited = [this] {
    throw_if_interrupted();
    return has_ended();
  };
  if (!await(timeout_s, has_exited)) {
    throw NoAnswer(Status::timed_out, fmt::format("did not exit in {:g} s", timeout_s));
  }
  collect_output();
  if (!ended_well_) throw NoAnswer(Status::crashed, *ending_);
}

std::string Process::run_to_end(double timeout_s,
                                const std::function<void(pid_t)>& on_other_child) {
  const ChildAlarm alarm;
  const double deadline_s = awake_seconds() + timeout_s;
  for (bool has_more = true; has_more;) {
    const bool ended = has_ended();
    const double left_s = deadline_s - awake_seconds();
    const std::size_t had = received_.size();
    collect(ended ? 0 : std::clamp(left_s, 0.0, longest_wait_s), alarm.descriptor());
    if (alarm.reset() && !has_ended()) on_other_child(child_.pid);
    throw_if_interrupted();
    if (received_.size() > max_line_bytes) {
      throw NoAnswer(Status::error,
                     "printed over 64 MiB where its output had to be read, and was killed");
    }
    if (!ended && left_s <= 0) {
      throw NoAnswer(Status::timed_out,
                     fmt::format("did not end in {:g} s and was killed", timeout_s));
    }
    has_more = !ended || received_.size() > had;
  }
  if (!ended_well_) throw NoAnswer(Status::crashed, *ending_);
  return std::move(received_);
}

std::int64_t Process::peak_bytes() const {
  // Only the system call, and not the C library's `waitid`, gives the usage of an unreaped child.
  siginfo_t change{};
  rusage usage{};
  syscall(SYS_waitid, P_PID, child_.pid, &change, WEXITED | WNOHANG | WNOWAIT, &usage);
  return std::int64_t{usage.ru_maxrss} << 10;
}

std::string Process::last_output() {
  collect_output();
  return std::string(trimmed(output_tail_));
}

void Process::collect(double wait_s, int alarm) {
  const auto events = static_cast<short>(unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
  std::array<pollfd, 3> watched = {{{child_.channel.descriptor(), events, 0},
                                    {child_.output.descriptor(), POLLIN, 0},
                                    {alarm, POLLIN, 0}}};
  const timespec wait = {0, static_cast<long>(wait_s * 1e9)};
  if (ppoll(watched.data(), watched.size(), &wait, nullptr) <= 0) return;

  if ((watched[0].revents & POLLOUT) != 0) {
    const ssize_t sent =
        ::send(watched[0].fd, unsent_.data(), unsent_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, sent >= 0 ? sent : unsent_.size());
  }
  read_available(child_.channel, received_, [](int from, char* data, std::size_t size) {
    return recv(from, data, size, MSG_DONTWAIT);
  });
  collect_output();
}

void Process::collect_output() {
  std::string text;
  read_available(child_.output, text, read);
  if (echo_) std::fwrite(text.data(), 1, text.size(), stderr);
  output_tail_ += text;
  if (output_tail_.size() <= tail_bytes) return;
  output_tail_.replace(0, output_tail_.size() - tail_bytes + 3, "...");
}

bool Process::has_ended() {
  if (const siginfo_t change = change_of(child_.pid, WEXITED); change.si_pid != 0) {
    ending_ = describe_ending(change);
    ended_well_ = change.si_code == CLD_EXITED && change.si_status == 0;
  }
  return ending_.has_value();
}

bool Process::await_end(double timeout_s) {
  return await(timeout_s, [this] { return has_ended(); });
}

bool Process::await(double timeout_s, const std::function<bool()>& happened) {
  const double deadline_s = awake_seconds() + timeout_s;
  for (double wait_s = 2e-5; !happened(); wait_s = std::min(1.5 * wait_s, 0.01)) {
    if (awake_seconds() >= deadline_s) return false;
    collect(wait_s);
    received_.clear();
  }
  return true;
}

}  // namespace gpukit
