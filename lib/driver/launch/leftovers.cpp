// Tells work that a program left running from a helper that merely idles.
#include "driver/launch/leftovers.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <map>
#include <sstream>
#include <utility>

#include "driver/launch/awake_clock.hpp"
#include "gpukit/system/kernel_files.hpp"

namespace gpukit {
namespace {

/// Ample for a helper to see that its program has gone. A run that leaves a daemon costs this more.
constexpr double leftover_grace_s = 0.1;

/// The share of a core that is work. Work gets more even on a crowded machine, and polling takes
/// less.
constexpr double working_share = 0.1;

struct LivingProcess {
  pid_t group = 0;
  double cpu_s = 0;
};

double cpu_seconds_of(pid_t pid) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(pid, &clock) == 0) clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

/// The orphans and all their descendants.
std::map<pid_t, LivingProcess> living_leftovers(const Orphans& orphans, pid_t program) {
  std::set<pid_t> roots = orphans.list();
  roots.erase(program);
  if (roots.empty()) return {};
  std::multimap<pid_t, pid_t> children;
  std::map<pid_t, pid_t> group_of;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    const std::string line = pid > 0 ? first_line_of(entry.path() / "stat") : "";
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    pid_t group = 0;
    if (!(fields >> state >> parent >> group) || state == 'Z') continue;
    children.emplace(parent, pid);
    group_of[pid] = group;
    // It may have lost its parent since the roots were listed.
    if (group == program) roots.insert(pid);
  }
  std::map<pid_t, LivingProcess> living;
  while (!roots.empty()) {
    const pid_t pid = roots.extract(roots.begin()).value();
    if (!group_of.contains(pid) || living.contains(pid)) continue;
    living[pid] = {group_of[pid], cpu_seconds_of(pid)};
    for (auto [child, end] = children.equal_range(pid); child != end; ++child) {
      roots.insert(child->second);
    }
  }
  return living;
}

}  // namespace

Leftovers watch_leftovers(const Orphans& orphans, pid_t program,
                          const std::function<void()>& meanwhile) {
  const double start_s = awake_seconds();
  std::map<pid_t, LivingProcess> living = living_leftovers(orphans, program);
  std::map<pid_t, LivingProcess> earlier = living;
  double overtime_s = 0;
  double cpu_s = 0;
  for (double waited_s = 0; !living.empty();) {
    for (const auto& [pid, process] : living) {
      if (process.group == program) overtime_s = waited_s;
      cpu_s += std::max(0.0, process.cpu_s - std::exchange(earlier[pid], process).cpu_s);
    }
    if (waited_s > leftover_grace_s) {
      return {cpu_s > working_share * leftover_grace_s ? Leftovers::State::working
                                                       : Leftovers::State::idle};
    }
    meanwhile();
    usleep(1000);
    waited_s = awake_seconds() - start_s;
    living = living_leftovers(orphans, program);
  }
  return {Leftovers::State::gone, overtime_s};
}

}  // namespace gpukit
