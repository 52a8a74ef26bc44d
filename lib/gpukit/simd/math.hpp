// Math functions for the `is_real` types, right over the whole range.
//
// NaN, infinities, signed zeros and subnormals give what the C library gives. A result does not
// depend on the element's position, and so not on how an array is split into chunks.
#pragma once

#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

/// Within 4 ULP. Huge arguments are right but slow: they go to the C library.
template <class T>
void sin(T* out, const T* x, std::int64_t n, Store store);

/// Within 3 ULP.
template <class T>
void exp(T* out, const T* x, std::int64_t n, Store store);

/// Within 3 ULP.
template <class T>
void log(T* out, const T* x, std::int64_t n, Store store);

/// Correctly rounded.
template <class T>
void sqrt(T* out, const T* x, std::int64_t n, Store store);

}  // namespace gpukit::simd
