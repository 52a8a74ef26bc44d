// The two steps of `findall`: mark the selected elements, then list their indices.
//
// Marks are one bit an element: element i is bit i % 64 of word i / 64. The input is thus read only
// once, and the output's size is known before it is allocated. Chunks that start on multiples of 64
// can share one array of marks.
#pragma once

#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

constexpr std::int64_t mark_words(std::int64_t n) { return (n + 63) / 64; }

/// For the `is_summable` types. Writes `mark_words(n)` words, with spare bits clear, and returns
/// how many elements exceed `threshold`. For any other predicate, store its results as a tile of
/// `std::uint8_t` and mark those above 0.
template <class T>
std::int64_t mark_greater(std::uint64_t* marks, const T* x, std::int64_t n, T threshold);

/// Writes `first + i` for each marked i below `n`, ascending, and nothing past the last of them.
/// Returns how many it wrote.
std::int64_t list_marked(std::int64_t* out, const std::uint64_t* marks, std::int64_t n,
                         std::int64_t first, Store store);

}  // namespace gpukit::simd
