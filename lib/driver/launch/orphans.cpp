// Catches the processes that a child leaves behind, even those that have left its process group.
#include "driver/launch/orphans.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "driver/launch/awake_clock.hpp"

namespace gpukit {
namespace {

/// A process stuck in a device driver ignores even SIGKILL, and must not hang the run.
constexpr double orphan_grace_s = 10;

bool has_child(idtype_t which, pid_t pid) {
  siginfo_t ignored{};
  return waitid(which, pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  if (!has_child(P_ALL, 0)) return children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid > 0 && has_child(P_PID, pid)) children.insert(pid);
  }
  return children;
}

}  // namespace

Orphans::Orphans() : earlier_children_(own_children()) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

Orphans::~Orphans() {
  const double deadline_s = awake_seconds() + orphan_grace_s;
  // Each one that dies hands its own children on to us.
  for (auto left = list(); !left.empty() && awake_seconds() < deadline_s; left = list()) {
    for (const pid_t pid : left) kill(pid, SIGKILL);
    usleep(1000);
    for (const pid_t pid : left) waitpid(pid, nullptr, WNOHANG);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void Orphans::reap_all_but(pid_t kept) const {
  for (const pid_t pid : list()) {
    if (pid != kept) waitpid(pid, nullptr, WNOHANG);
  }
}

std::set<pid_t> Orphans::list() const {
  std::set<pid_t> children = own_children();
  for (const pid_t pid : earlier_children_) children.erase(pid);
  return children;
}

}  // namespace gpukit
