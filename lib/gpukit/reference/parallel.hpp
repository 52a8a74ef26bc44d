// Spreads the reference's loops over plain threads, which owe nothing to the backend under test.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpukit::reference {

/// Elements that a loop holds at once: few enough for the first-level cache.
inline constexpr std::int64_t block_size = 1024;

/// Elements that are worth a thread.
inline constexpr std::int64_t task_size = 1 << 17;

/// Allows up to `threads` threads on these CPUs. Until then, loops stay on the calling thread.
void use_threads(int threads, const std::vector<int>& cpus);

/// Calls `body(begin, end)` on ranges of at most `grain` that cover [0, count), in any order.
void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& body);

/// Calls `body(first, n)` on the blocks of [begin, end), in order.
template <class Body>
void for_each_block(std::int64_t begin, std::int64_t end, const Body& body) {
  for (std::int64_t first = begin; first < end; first += block_size) {
    body(first, end - first < block_size ? end - first : block_size);
  }
}

}  // namespace gpukit::reference
