// Element-wise arithmetic, for the `is_arithmetic` types. A multiply and an add may be fused.
#pragma once

#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

/// out[i] = static_cast<T>(first + i)
template <class T>
void iota(T* out, std::int64_t n, std::int64_t first, Store store);

/// out = alpha x
template <class T>
void scale(T* out, const T* x, std::int64_t n, T alpha, Store store);

/// out = x + value
template <class T>
void offset(T* out, const T* x, std::int64_t n, T value, Store store);

/// out = x + y, for the `is_summable` types.
template <class T>
void add(T* out, const T* x, const T* y, std::int64_t n, Store store);

/// out = x y; pass one input twice for its square.
template <class T>
void multiply(T* out, const T* x, const T* y, std::int64_t n, Store store);

/// out = x + alpha y
template <class T>
void triad(T* out, const T* x, const T* y, std::int64_t n, T alpha, Store store);

/// out = x + y z
template <class T>
void fma(T* out, const T* x, const T* y, const T* z, std::int64_t n, Store store);

}  // namespace gpukit::simd
