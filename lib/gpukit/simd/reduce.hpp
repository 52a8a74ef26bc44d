// Reductions of one chunk.
#pragma once

#include <array>

#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

/// For the `is_summable` types. Floats are summed in short runs that are then added in `double`, so
/// the error does not grow with `n`. Integers widen to 64 bits. No reals, like -0s alone, give -0.
template <class T>
Wide<T> sum(const T* x, std::int64_t n);

/// Of `n` pairs, such as complex numbers: the sum of the first members, and that of the second.
std::array<double, 2> sum_pairs(const double* x, std::int64_t n);

/// For the `is_arithmetic` types, and as accurate as `sum`. Integers widen before they multiply.
template <class T>
Wide<T> dot(const T* x, const T* y, std::int64_t n);

/// For the `is_arithmetic` types. Elements widen before they multiply.
template <class T>
Wide<T> prod(const T* x, std::int64_t n);

/// For the `is_arithmetic` types, and `n >= 1`. Any NaN makes the result NaN. -0 is below +0.
template <class T>
T minimum(const T* x, std::int64_t n);
template <class T>
T maximum(const T* x, std::int64_t n);

/// For the `is_arithmetic` types, and `n >= 1`. The first NaN if there is one, else the first
/// extreme element. The two zeros tie.
template <class T>
std::int64_t argmin(const T* x, std::int64_t n);
template <class T>
std::int64_t argmax(const T* x, std::int64_t n);

/// For the `is_summable` types: how many elements exceed `threshold`. NaN does not.
template <class T>
std::int64_t count_greater(const T* x, std::int64_t n, T threshold);

}  // namespace gpukit::simd
