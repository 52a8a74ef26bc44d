// Reductions down all the columns of a matrix at once, for the `is_arithmetic` types.
//
// Each writes one result for each column, and may use the rest of its `most_columns` places.
#pragma once

#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

inline constexpr std::int64_t fewest_columns = 16;
inline constexpr std::int64_t most_columns = 2048;

/// From 1 to 2^30 rows, each of `fewest_columns` to `most_columns` adjacent elements.
template <class T>
struct Matrix {
  const T* first;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t pitch;  ///< In elements, and of either sign.
};

/// Elements widen before they are added, but floats only after a few rows.
template <class T>
void sum_columns(Wide<T>* sums, Matrix<T> x);

/// NaN and the zeros count as in `minimum` and `maximum`.
template <class T>
void extreme_of_columns(T* extremes, Matrix<T> x, bool greatest);

template <class T>
struct RowNumberOf {
  using Type = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
};
template <class T>
using RowNumber = typename RowNumberOf<T>::Type;

/// The elements that `argmin` or `argmax` would choose, and their rows.
template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, Matrix<T> x, bool greatest);

}  // namespace gpukit::simd
