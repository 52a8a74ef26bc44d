// The two passes of a host `findall`.
#include "gpukit/array/host/search.hpp"

#include <memory>
#include <numeric>

#include "gpukit/simd/find.hpp"

namespace gpukit::host {

void run_search(const Pool& pool, const detail::ElementPlan& plan, int cost, Marker mark,
                FunctionRef<Index*(Index)> allocate) {
  const Index size = plan.walk.size;
  const Index words = simd::mark_words(size);
  // The indices that it may write count as work too.
  const int chunks = pool.chunks_for(plan.bytes * cost + size * 4);
  const auto positions = [&](int chunk) {
    const Range part = chunk_range(words, chunks, chunk);
    return Range{std::min(part.begin * 64, size), std::min(part.end * 64, size)};
  };

  // One buffer holds the marks, and then where each chunk's indices start.
  std::uint64_t local[1024];
  std::unique_ptr<std::uint64_t[]> heap;
  if (words + chunks + 1 > std::ssize(local)) heap.reset(new std::uint64_t[words + chunks + 1]);
  std::uint64_t* marks = heap ? heap.get() : local;
  std::uint64_t* starts = marks + words;

  starts[0] = 0;
  pool.run(plan.label, chunks, [&](int chunk) {
    const Range range = positions(chunk);
    starts[chunk + 1] = mark(marks + range.begin / 64, range);
  });
  std::partial_sum(starts, starts + chunks + 1, starts);

  const auto found = static_cast<Index>(starts[chunks]);
  Index* out = allocate(found);
  if (found == 0) return;
  // A list too long for the cache has new pages, and the system leaves each there as it clears
  // it.
  pool.run(plan.label, chunks, [&](int chunk) {
    const Range range = positions(chunk);
    simd::list_marked(out + starts[chunk], marks + range.begin / 64, range.size(), range.begin,
                      simd::Store::cached);
  });
}

Index mark_by_flags(const detail::ElementPlan& plan, std::uint64_t* marks, Range range,
                    FunctionRef<void(const detail::Block&, std::uint8_t*)> test) {
  alignas(64) std::uint8_t flags[4096];
  Index found = 0;
  for (Index begin = range.begin; begin < range.end; begin += std::ssize(flags)) {
    const Range tile{begin, std::min<Index>(begin + std::ssize(flags), range.end)};
    for_each_block(plan.walk, plan.origin, tile,
                   [&](const detail::Block& block) { test(block, flags + (block.first - begin)); });
    found +=
        simd::mark_greater<std::uint8_t>(marks + (begin - range.begin) / 64, flags, tile.size(), 0);
  }
  return found;
}

}  // namespace gpukit::host
