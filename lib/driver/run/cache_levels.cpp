// Where a working set fits, and at which sizes its ceiling has to be measured.
#include "driver/run/cache_levels.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "driver/documents/report.hpp"

namespace gpukit {
namespace {

std::int64_t capacity_of(const Cache& cache) { return cache.bytes * cache.instances; }

/// Working sets of one class reach the same bandwidth.
std::pair<std::string, std::uint64_t> size_class(std::int64_t bytes,
                                                 const std::vector<Cache>& caches) {
  const bool beyond_caches = !caches.empty() && is_beyond_caches(bytes, caches);
  return {cache_level_of(bytes, caches),
          beyond_caches ? 0 : std::bit_floor(static_cast<std::uint64_t>(bytes))};
}

}  // namespace

std::string cache_level_of(std::int64_t working_set_bytes, const std::vector<Cache>& caches) {
  for (const Cache& cache : caches) {
    if (working_set_bytes <= capacity_of(cache)) return "L" + std::to_string(cache.level);
  }
  return "memory";
}

std::vector<std::int64_t> ceiling_working_sets(const std::vector<std::int64_t>& working_sets,
                                               const std::vector<Cache>& caches) {
  const std::int64_t least = caches.empty() ? 16384 : capacity_of(caches.front()) / 2;
  // A ceiling can need more memory than its case, and beyond this it learns nothing.
  const std::int64_t most =
      std::max(std::int64_t{4} << 30, caches.empty() ? 0 : 4 * capacity_of(caches.back()));
  std::vector<std::int64_t> sizes = working_sets;
  std::map<std::pair<std::string, std::uint64_t>, std::int64_t> smallest;
  for (std::int64_t& bytes : sizes) {
    bytes = std::clamp(bytes, least, most);
    std::int64_t& shared = smallest.emplace(size_class(bytes, caches), bytes).first->second;
    shared = std::min(shared, bytes);
  }
  for (std::int64_t& bytes : sizes) bytes = smallest.at(size_class(bytes, caches));
  return sizes;
}

}  // namespace gpukit
