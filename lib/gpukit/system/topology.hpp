// The machine's cores and caches, as hwloc sees them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpukit {

struct CacheInstance {
  int level = 0;
  int index = 0;  ///< Cores with the same level and index share it.
  std::int64_t bytes = 0;
};

struct Core {
  std::vector<int> cpus;              ///< Its hardware threads, as the kernel numbers them.
  std::vector<CacheInstance> caches;  ///< Data caches, smallest level first.
  int id = 0;                         ///< The same in every process, whatever its mask or cgroup.
};

struct Topology {
  std::string cpu_name;
  std::vector<Core> cores;  ///< All that the cgroup allows, with neighbours next to each other.
};

/// Read once. Throws `Error` if hwloc cannot describe the machine.
const Topology& topology();

/// The cores in the affinity mask that the process started with, each with only its CPUs that are.
std::vector<Core> cores_in_starting_mask();

/// Keeps this process and its future children to `cores`, as if it had started there.
void confine_to(const std::vector<Core>& cores);

/// Keeps the calling thread, one of `threads`, to a core of the starting mask, spread evenly.
void bind_this_thread(int thread, int threads);

}  // namespace gpukit
