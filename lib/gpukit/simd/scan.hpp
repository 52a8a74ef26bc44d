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

/// The hardware's prefetcher stops at the end of each page, so a scan reads half a page ahead.
inline constexpr std::int64_t usual_lookahead = 2048;

/// A scan that streams also fetches the input that lies `lookahead` bytes further on into the
/// cache.
template <class T>
Wide<T> cumsum_ahead(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                     Store store, std::int64_t lookahead);
template <class T>
Wide<T> cumprod_ahead(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                      Store store, std::int64_t lookahead);

/// For the `is_summable` types. The carry stays wide, so a float's error does not grow with `n`.
template <class T>
Wide<T> cumsum(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
               Store store) {
  return cumsum_ahead(out, x, n, carry, prefix, store, usual_lookahead);
}

/// For reals. Scans each of `rows` adjacent rows from `start`, in `T`, so they should be short.
template <class T>
void cumsum_rows(T* out, const T* x, std::int64_t rows, std::int64_t length, T start, Prefix prefix,
                 Store store);

/// For the `is_arithmetic` types.
template <class T>
Wide<T> cumprod(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                Store store) {
  return cumprod_ahead(out, x, n, carry, prefix, store, usual_lookahead);
}

}  // namespace gpukit::simd
