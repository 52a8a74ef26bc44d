// What the kernels ask of the operating system: the cache's size, memory nodes and huge pages.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "gpukit/core/hwloc_machine.hpp"
#include "gpukit/simd/memory.hpp"

namespace gpukit::simd {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

struct LastLevelCache {
  std::int64_t streaming_threshold = 42 * mebibyte;
  int instances = 1;
};

LastLevelCache read_last_level_cache() {
  LastLevelCache cache;
  hwloc_topology_t machine = hwloc_machine();
  if (machine == nullptr) return cache;
  for (hwloc_obj_t above = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); above != nullptr;
       above = above->parent) {
    if (hwloc_obj_type_is_dcache(above->type) == 0 || above->attr->cache.size == 0) continue;
    // A working set a little larger than the cache still hits often enough to beat streaming.
    cache.streaming_threshold = static_cast<std::int64_t>(above->attr->cache.size) / 3 * 4;
    cache.instances = static_cast<int>(hwloc_get_nbobjs_by_depth(machine, above->depth));
  }
  return cache;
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
  static const bool one =
      hwloc_machine() == nullptr ||
      hwloc_bitmap_weight(hwloc_topology_get_complete_nodeset(hwloc_machine())) <= 1;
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
