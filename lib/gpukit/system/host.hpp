// Facts about the machine, within this process's affinity mask and cgroup.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

std::string host_name();
std::string cpu_name();
std::string os_name();

/// The CPUs of the affinity mask that the process started with, one for each physical core.
std::vector<int> usable_cores();

/// The threads that can run at once: the usable cores, capped by the cgroup's CPU quota.
int usable_thread_count();

/// The data caches that `threads` threads, spread over the usable cores, can fill. Where a
/// level's caches differ in size, as on hybrid CPUs, it has their mean.
std::vector<Cache> host_caches(int threads);

/// The frequency governor of a usable core whose clock follows the load; empty if there is none.
std::string scaling_governor();

std::int64_t total_memory_bytes();

/// What can be allocated without swapping or passing the cgroup's limit.
std::int64_t available_memory_bytes();

}  // namespace gpukit
