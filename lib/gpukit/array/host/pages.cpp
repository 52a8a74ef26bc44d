// Maps pages for large host arrays, and touches them first.
#include "gpukit/array/host/pages.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <system_error>

#include "gpukit/array/kernel_path.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/simd/memory.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes)
#endif

namespace gpukit::host {

std::shared_ptr<void> map_pages(Index bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t mapped = static_cast<std::size_t>(bytes) + huge_page;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    const std::string cause = std::generic_category().message(errno);
    throw Error("cannot allocate " + std::to_string(bytes) +
                " bytes in memory space Host: " + cause);
  }
  simd::advise_huge_pages(start, static_cast<Index>(mapped));
  char* data = static_cast<char*>(start) + -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  ASAN_POISON_MEMORY_REGION(data + bytes, static_cast<char*>(start) + mapped - (data + bytes));
  return {data, [start, mapped](void*) {
            ASAN_UNPOISON_MEMORY_REGION(start, mapped);
            munmap(start, mapped);
          }};
}

void touch_pages(const Pool& pool, const char* label, void* data, Index bytes) {
  constexpr Index smallest_page = 4096;
  const Index pages = (bytes + smallest_page - 1) / smallest_page;
  const int chunks = pool.chunks_for(bytes);
  pool.run(label, chunks, [&](int chunk) {
    const Range range = chunk_range(pages, chunks, chunk);
    for (Index page = range.begin; page < range.end; ++page) {
      static_cast<char*>(data)[page * smallest_page] = 0;
    }
  });
  detail::last_path = KernelPath::host_flat;
}

}  // namespace gpukit::host
