// Facts about the machine, within this process's affinity mask and cgroup.
#include "gpukit/system/host.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpukit/system/cgroup.hpp"
#include "gpukit/system/kernel_files.hpp"
#include "gpukit/system/topology.hpp"

namespace gpukit {
namespace {

utsname kernel_identity() {
  utsname identity{};
  uname(&identity);
  return identity;
}

std::int64_t page_bytes(int count) { return std::int64_t{sysconf(count)} * sysconf(_SC_PAGESIZE); }

std::optional<std::int64_t> kibibyte_field(const std::string& path, std::string_view key) {
  const auto kibibytes = leading_integer(kernel_field(path, key));
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

/// What `ulimit -v` leaves.
std::optional<std::int64_t> free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  const std::int64_t used = kibibyte_field("/proc/self/status", "VmSize").value_or(0);
  return std::max<std::int64_t>(0, static_cast<std::int64_t>(limit.rlim_cur) - used);
}

}  // namespace

std::string host_name() { return kernel_identity().nodename; }

std::string cpu_name() {
  std::string name = topology().cpu_name;
  name.erase(name.find_last_not_of(' ') + 1);
  return name.empty() ? kernel_identity().machine : name;
}

std::string os_name() {
  const utsname identity = kernel_identity();
  const std::string kernel =
      fmt::format("{} {} {}", identity.sysname, identity.release, identity.machine);
  std::string distribution = kernel_field("/etc/os-release", "PRETTY_NAME");
  std::erase(distribution, '"');
  return fmt::format("{}{}{}", distribution, distribution.empty() ? "" : ", ", kernel);
}

std::vector<int> usable_cores() {
  std::vector<int> cpus;
  for (const Core& core : cores_in_starting_mask()) cpus.push_back(core.cpus.front());
  return cpus;
}

int usable_thread_count() {
  const int cores = static_cast<int>(usable_cores().size());
  const auto quota = cgroup_limits().cpus;
  // Rounded down: a thread beyond the quota gets all of them throttled.
  return quota ? std::clamp(static_cast<int>(*quota), 1, cores) : cores;
}

std::vector<Cache> host_caches(int threads) {
  const std::vector<Core> cores = cores_in_starting_mask();
  const std::size_t busy = std::clamp<std::size_t>(std::max(threads, 1), 1, cores.size());
  std::map<int, std::int64_t> bytes;
  std::map<int, std::set<int>> instances;
  for (std::size_t thread = 0; thread < busy; ++thread) {
    for (const CacheInstance& cache : cores[thread * cores.size() / busy].caches) {
      if (instances[cache.level].insert(cache.index).second) bytes[cache.level] += cache.bytes;
    }
  }

  std::vector<Cache> caches;
  caches.reserve(bytes.size());
  for (const auto& [level, total] : bytes) {
    const int count = static_cast<int>(instances[level].size());
    caches.push_back({level, total / count, count});
  }
  return caches;
}

std::string scaling_governor() {
  for (const int cpu : usable_cores()) {
    std::string governor =
        first_line_of(fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor", cpu));
    if (!governor.empty() && governor != "performance" && governor != "userspace") return governor;
  }
  return {};
}

std::int64_t total_memory_bytes() {
  const std::int64_t installed = page_bytes(_SC_PHYS_PAGES);
  return std::min(installed, cgroup_limits().memory_bytes.value_or(installed));
}

std::int64_t available_memory_bytes() {
  const std::int64_t free =
      kibibyte_field("/proc/meminfo", "MemAvailable").value_or(page_bytes(_SC_AVPHYS_PAGES));
  return std::min({free, cgroup_limits().free_memory_bytes.value_or(free),
                   free_address_space().value_or(free)});
}

}  // namespace gpukit
