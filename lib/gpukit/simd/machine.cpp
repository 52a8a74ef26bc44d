// What the kernels ask of the operating system: the cache's size, memory nodes and huge pages.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <fstream>
#include <string>

#include "gpukit/simd/memory.hpp"

namespace gpukit::simd {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

struct LastLevelCache {
  std::int64_t streaming_threshold = 42 * mebibyte;
  int instances = 1;
};

/// The set bits of a mask such as `00ff,0000000f`.
int count_cpus(const std::string& mask) {
  int cpus = 0;
  for (const unsigned char digit : mask) {
    if (std::isxdigit(digit) == 0) continue;
    cpus += std::popcount(std::stoul(std::string(1, digit), nullptr, 16));
  }
  return cpus;
}

/// From sysfs, because `sysconf` adds up all the caches of an AMD socket.
LastLevelCache read_last_level_cache() {
  LastLevelCache cache;
  for (int index = 0;; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::int64_t kibibytes = 0;
    std::string mask;
    if (!(std::ifstream(folder + "/size") >> kibibytes)) return cache;
    std::ifstream(folder + "/shared_cpu_map") >> mask;
    // A working set a little larger than the cache still hits often enough to beat streaming.
    cache.streaming_threshold = kibibytes * 1024 / 3 * 4;
    cache.instances =
        std::max<int>(sysconf(_SC_NPROCESSORS_ONLN) / std::max(count_cpus(mask), 1), 1);
  }
}

LastLevelCache& last_level_cache() {
  static LastLevelCache cache = read_last_level_cache();
  return cache;
}

}  // namespace

std::int64_t streaming_threshold() { return last_level_cache().streaming_threshold; }

void set_streaming_threshold(std::int64_t bytes) { last_level_cache().streaming_threshold = bytes; }

Store store_for(std::int64_t working_set_bytes, int threads) {
  const LastLevelCache& cache = last_level_cache();
  const std::int64_t per_cache = working_set_bytes / std::min(threads, cache.instances);
  return per_cache > cache.streaming_threshold ? Store::streaming : Store::cached;
}

bool has_one_memory_node() {
  static const bool one = [] {
    std::string nodes;  // As `0` or `0-1`. A kernel without NUMA has no such file.
    std::ifstream("/sys/devices/system/node/online") >> nodes;
    return nodes.find_first_of("-,") == std::string::npos;
  }();
  return one;
}

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::int64_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::int64_t huge_page = 2 * mebibyte;
  if (bytes < huge_page) return;
  // The partly used pages at both ends are included: advice on less than a whole mapping splits it.
  const auto lead = reinterpret_cast<std::uintptr_t>(data) % sysconf(_SC_PAGESIZE);
  // A refusal leaves ordinary pages.
  madvise(static_cast<char*>(data) - lead, lead + bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace gpukit::simd
