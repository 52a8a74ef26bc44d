// Notices conditions on the host that make timings less trustworthy.
#pragma once

#include <chrono>
#include <iosfwd>
#include <optional>
#include <vector>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// The CPUs that the calling thread may run on.
std::vector<int> cpus_of_this_thread();

/// From the CPUs that each of a backend's threads may use, and how many threads can run at once.
std::optional<Warning> placement_warning(const std::vector<std::vector<int>>& thread_cpus,
                                         int usable_threads);

/// The ticks that a hypervisor has taken from these CPUs, from the text of /proc/stat.
std::int64_t stolen_ticks(std::istream& proc_stat, const std::vector<int>& cpus);

/// Watches for stolen time from its construction on.
class StealWatch {
 public:
  StealWatch();
  std::optional<Warning> warning(int threads) const;

 private:
  std::int64_t ticks_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace gpukit
