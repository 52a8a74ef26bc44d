// Random numbers from Philox4x32-10.
//
// A sequence is made of 16-byte blocks. Block b is the four 32-bit words w0..w3 that Philox gives
// for the counter {low(b), high(b), low(stream), high(stream)} and the key {low(seed), high(seed)},
// where low and high are the halves of a 64-bit number.
//
// A block holds k = 16 / sizeof(T) elements: element i is slot i % k of block i / k. The bits of
// slot s are bytes s * sizeof(T) onwards of w0..w3 in little-endian order. So a 4-byte slot is ws,
// and an 8-byte slot is w(2s) + 2^32 * w(2s+1).
//
//   uniform integer   the slot's bits
//   uniform float     (bits >> 8) * 2^-24, in [0, 1)
//   uniform double    (bits >> 11) * 2^-53, in [0, 1)
//   normal            with u and v the uniform values of elements 2j and 2j + 1, and
//                     r = sqrt(-2 log(1 - u)): element 2j is r cos(2 pi v), and element 2j + 1 is
//                     r sin(2 pi v)
//
// Uniform values are exact, and so the same everywhere. Normal values are the same to rounding.
#pragma once

#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

struct RandomSequence {
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
};

/// For the `is_summable` types. Writes elements `first` to `first + n` of the sequence.
template <class T>
void uniform(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store);

/// For the `is_real` types. Writes elements `first` to `first + n` of the sequence.
template <class T>
void normal(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store);

}  // namespace gpukit::simd
