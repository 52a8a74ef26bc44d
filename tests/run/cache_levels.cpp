// Working sets are placed in the caches, and share ceilings only with their like.
#include <doctest/doctest.h>

#include "driver/run/cache_levels.hpp"

namespace gpukit {
namespace {

constexpr std::int64_t kib = 1024;
const std::vector<Cache> caches = {{1, 32 * kib, 2}, {2, 384 * kib, 2}, {3, 8192 * kib, 1}};
using Sizes = std::vector<std::int64_t>;

TEST_CASE("a level holds what fits all its instances together") {
  CHECK(cache_level_of(64 * kib, caches) == "L1");
  CHECK(cache_level_of(64 * kib + 1, caches) == "L2");
  CHECK(cache_level_of(8192 * kib + 1, caches) == "memory");
  CHECK(cache_level_of(1, {}) == "memory");
}

TEST_CASE("close working sets share the smaller one's ceiling, but never across a level") {
  CHECK(ceiling_working_sets({700 * kib, 600 * kib, 800 * kib, 256 * kib}, caches) ==
        Sizes{600 * kib, 600 * kib, 800 * kib, 256 * kib});
}

TEST_CASE("all that is far beyond the caches shares one ceiling") {
  CHECK(ceiling_working_sets({16384 * kib, 40000 * kib, 900000 * kib}, caches) ==
        Sizes{16384 * kib, 40000 * kib, 40000 * kib});
}

TEST_CASE("a case that nearly fills memory gets a ceiling that fits") {
  CHECK(ceiling_working_sets({std::int64_t{48} << 30}, caches) == Sizes{std::int64_t{4} << 30});
}

TEST_CASE("tiny working sets are held to the first cache's bandwidth") {
  CHECK(ceiling_working_sets({4, 4096}, caches) == Sizes{32 * kib, 32 * kib});
}

}  // namespace
}  // namespace gpukit
