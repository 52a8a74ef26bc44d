// The limits that a container or a batch job puts on this process, under cgroup v1 or v2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpukit {

/// Each is the tightest over the process's cgroup and its ancestors, and absent if none sets it.
struct CgroupLimits {
  std::optional<double> cpus;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::int64_t> free_memory_bytes;  ///< Page cache counts as free: it gives way.
};

/// `root` is put before /proc and /sys.
CgroupLimits cgroup_limits(const std::string& root = "");

}  // namespace gpukit
