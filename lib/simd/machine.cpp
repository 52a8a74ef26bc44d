// What the kernels ask of the operating system: the cache's size, and huge pages.
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "gpukit/simd/memory.hpp"

namespace gpukit::simd {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// From sysfs, because `sysconf` adds up all the caches of an AMD socket.
std::int64_t last_level_cache_bytes() {
  std::int64_t largest = 0;
  for (int index = 0;; ++index) {
    std::ifstream size("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) +
                       "/size");
    std::int64_t kibibytes = 0;
    if (!(size >> kibibytes)) break;
    largest = std::max(largest, kibibytes * 1024);
  }
  constexpr std::int64_t typical = 32 * mebibyte;
  return largest > 0 ? largest : typical;
}

std::int64_t& threshold() {
  static std::int64_t bytes = last_level_cache_bytes();
  return bytes;
}

}  // namespace

std::int64_t streaming_threshold() { return threshold(); }

void set_streaming_threshold(std::int64_t bytes) { threshold() = bytes; }

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::int64_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::int64_t huge_page = 2 * mebibyte;
  const auto skipped =
      static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(data) % huge_page);
  const std::int64_t whole = (bytes - skipped) / huge_page * huge_page;
  // Only advice: a refusal leaves ordinary pages.
  if (whole > 0) madvise(static_cast<char*>(data) + skipped, whole, MADV_HUGEPAGE);
#endif
}

}  // namespace gpukit::simd
