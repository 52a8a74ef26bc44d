// Reductions of all the columns, or all the rows, of a matrix at once. They are for the
// `is_arithmetic` types, and write one result for each column or row.
#pragma once

#include "gpukit/simd/types.hpp"

namespace gpukit::simd {

inline constexpr std::int64_t fewest_columns = 16;

/// From 1 to 2^30 rows, each of at least `fewest_columns` adjacent elements.
template <class T>
struct Matrix {
  const T* first;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t pitch;  ///< In elements, and of either sign.
};

/// Elements widen before they are added, but floats only after a short run.
template <class T>
void sum_columns(Wide<T>* sums, const Matrix<T>& x);
template <class T>
void sum_rows(Wide<T>* sums, const Matrix<T>& x);

/// NaN and the zeros count as in `minimum` and `maximum`.
template <class T>
void extreme_of_columns(T* extremes, const Matrix<T>& x, bool greatest);
template <class T>
void extreme_of_rows(T* extremes, const Matrix<T>& x, bool greatest);

template <class T>
struct RowNumberOf {
  using Type = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
};
template <class T>
using RowNumber = typename RowNumberOf<T>::Type;

/// The elements that `argmin` or `argmax` would choose, and their rows.
template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, const Matrix<T>& x, bool greatest);

/// The columns that `argmin` or `argmax` would choose.
template <class T>
void locate_in_rows(std::int64_t* columns, const Matrix<T>& x, bool greatest);

}  // namespace gpukit::simd
