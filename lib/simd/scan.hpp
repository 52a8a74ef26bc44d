// Prefix sums and products of one chunk.
//
// `carry` stands for everything before the chunk, start value included. The result is the carry for
// the next chunk.
#pragma once

#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

/// An `inclusive` prefix ends with its own element, and an `exclusive` one just before it.
enum class Prefix { inclusive, exclusive };

/// For the `is_summable` types. The carry stays wide, so a float's error does not grow with `n`.
template <class T>
Wide<T> cumsum(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
               Store store);

/// For the `is_arithmetic` types.
template <class T>
Wide<T> cumprod(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                Store store);

}  // namespace gpukit::simd
