// Notices conditions on the host that make timings less trustworthy.
#include "gpukit/harness/conditions.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <set>
#include <string>

#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

std::int64_t stolen_ticks_now() {
  std::ifstream file("/proc/stat");
  return stolen_ticks(file, usable_cores());
}

}  // namespace

std::vector<int> cpus_of_this_thread() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return {};
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  }
  return cpus;
}

std::optional<Warning> placement_warning(const std::vector<std::vector<int>>& thread_cpus,
                                         int usable_threads) {
  std::set<int> distinct;
  std::size_t listed = 0;
  for (const std::vector<int>& cpus : thread_cpus) {
    distinct.insert(cpus.begin(), cpus.end());
    listed += cpus.size();
  }
  const std::size_t cores = std::min<std::size_t>(usable_threads, distinct.size());
  if (cores > 0 && thread_cpus.size() > cores) {
    return Warning{"oversubscribed", fmt::format("{} threads share {} {}", thread_cpus.size(),
                                                 cores, cores == 1 ? "core" : "cores")};
  }
  if (listed == distinct.size()) return std::nullopt;
  return Warning{"unbound_threads",
                 "threads are not bound to cores of their own; set OMP_PROC_BIND=spread and "
                 "OMP_PLACES=cores"};
}

std::int64_t stolen_ticks(std::istream& proc_stat, const std::vector<int>& cpus) {
  std::int64_t total = 0;
  std::string line;
  std::getline(proc_stat, line);  // The sum over all CPUs.
  while (std::getline(proc_stat, line)) {
    int cpu = 0;
    std::int64_t steal = 0;
    const char* format = "cpu%d %*s %*s %*s %*s %*s %*s %*s %" SCNd64;
    if (std::sscanf(line.c_str(), format, &cpu, &steal) != 2) break;
    if (std::find(cpus.begin(), cpus.end(), cpu) != cpus.end()) total += steal;
  }
  return total;
}

StealWatch::StealWatch() : ticks_(stolen_ticks_now()), start_(std::chrono::steady_clock::now()) {}

std::optional<Warning> StealWatch::warning(int threads) const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  // One tick can be the rounding of time that was stolen earlier.
  const double stolen_s = (stolen_ticks_now() - ticks_ - 1.) / sysconf(_SC_CLK_TCK);
  if (stolen_s <= 0.05 * elapsed.count() * threads) return std::nullopt;
  return Warning{"cpu_steal", "the hypervisor took more than 5% of the CPU time while sampling"};
}

}  // namespace gpukit
