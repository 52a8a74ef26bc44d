// Names the lib/gpukit/simd kernel that does the work of a functor or a fold on one contiguous row.
#pragma once

#include <concepts>

#include "gpukit/array/detail/fold.hpp"
#include "gpukit/array/detail/philox.hpp"
#include "gpukit/array/detail/positioned.hpp"
#include "gpukit/array/detail/unbounded.hpp"
#include "gpukit/array/functors.hpp"
#include "gpukit/array/host/pool.hpp"
#include "gpukit/simd/simd.hpp"

namespace gpukit::host {

template <class T>
concept Real = simd::is_real<T>;
template <class T>
concept Arithmetic = simd::is_arithmetic<T>;
template <class T>
concept Summable = simd::is_summable<T>;

struct Row {
  Index n;
  Index first;  ///< The position of its first element.
  simd::Store store = simd::Store::cached;
  Index lookahead = simd::usual_lookahead;  ///< For a scan.
};

// Transforms.

template <class T>
  requires simd::is_fillable<T>
void vector_map(const op::Constant<T>& f, Row row, T* out) {
  simd::fill(out, row.n, f.value, row.store);
}

template <Arithmetic T>
void vector_map(detail::Iota<T>, Row row, T* out) {
  simd::iota(out, row.n, row.first, row.store);
}

template <Summable T>
void vector_map(detail::RandomElement<T, detail::Distribution::uniform> f, Row row, T* out) {
  simd::uniform(out, row.n, row.first, f.sequence, row.store);
}

template <Real T>
void vector_map(detail::RandomElement<T, detail::Distribution::normal> f, Row row, T* out) {
  simd::normal(out, row.n, row.first, f.sequence, row.store);
}

template <Arithmetic T>
void vector_map(op::Scale<T> f, Row row, T* out, const T* x) {
  simd::scale(out, x, row.n, f.alpha, row.store);
}

template <Arithmetic T>
void vector_map(op::Offset<T> f, Row row, T* out, const T* x) {
  simd::offset(out, x, row.n, f.value, row.store);
}

template <Arithmetic T>
void vector_map(op::Square, Row row, T* out, const T* x) {
  simd::multiply(out, x, x, row.n, row.store);
}

template <Summable T>
void vector_map(op::Add, Row row, T* out, const T* x, const T* y) {
  simd::add(out, x, y, row.n, row.store);
}

template <Real T>
void vector_map(op::Add, Row row, Kokkos::complex<T>* out, const Kokkos::complex<T>* x,
                const Kokkos::complex<T>* y) {
  simd::add(reinterpret_cast<T*>(out), reinterpret_cast<const T*>(x), reinterpret_cast<const T*>(y),
            2 * row.n, row.store);
}

template <Arithmetic T>
void vector_map(op::Multiply, Row row, T* out, const T* x, const T* y) {
  simd::multiply(out, x, y, row.n, row.store);
}

template <Arithmetic T>
void vector_map(op::Triad<T> f, Row row, T* out, const T* x, const T* y) {
  simd::triad(out, x, y, row.n, f.alpha, row.store);
}

template <Arithmetic T>
void vector_map(op::Fma, Row row, T* out, const T* x, const T* y, const T* z) {
  simd::fma(out, x, y, z, row.n, row.store);
}

template <Real T>
void vector_map(op::Sin, Row row, T* out, const T* x) {
  simd::sin(out, x, row.n, row.store);
}

template <Real T>
void vector_map(op::Exp, Row row, T* out, const T* x) {
  simd::exp(out, x, row.n, row.store);
}

template <Real T>
void vector_map(op::Log, Row row, T* out, const T* x) {
  simd::log(out, x, row.n, row.store);
}

template <Real T>
void vector_map(op::Sqrt, Row row, T* out, const T* x) {
  simd::sqrt(out, x, row.n, row.store);
}

/// Whether the arithmetic outweighs gathering strided elements for the vector kernel.
template <class F>
inline constexpr bool is_math = simd::is_one_of<F, op::Sin, op::Exp, op::Log, op::Sqrt>;
template <class T, detail::Distribution D>
inline constexpr bool is_math<detail::RandomElement<T, D>> = true;

// Reductions. Each gives the row's state without the fold's start.

template <Summable T, class Finish>
auto vector_fold(
    const detail::Fold<simd::Wide<T>, op::Add, detail::Convert<simd::Wide<T>>, Finish>&, Row row,
    const T* x) {
  return simd::sum(x, row.n);
}

template <std::same_as<Kokkos::complex<double>> T, class Finish>
T vector_fold(const detail::Fold<T, op::Add, detail::Convert<T>, Finish>&, Row row, const T* x) {
  const auto sums = simd::sum_pairs(reinterpret_cast<const double*>(x), row.n);
  return {sums[0], sums[1]};
}

template <Arithmetic T>
auto vector_fold(const detail::Fold<simd::Wide<T>, op::Multiply>&, Row row, const T* x) {
  return simd::prod(x, row.n);
}

/// Most short pieces stay in range, and only the others are multiplied one factor at a time.
template <Real T, class Lift, class Finish>
auto vector_fold(
    const detail::Fold<detail::UnboundedProduct<double>, detail::JoinUnbounded, Lift, Finish>&,
    Row row, const T* x) {
  using State = detail::UnboundedProduct<double>;
  constexpr Index piece = 256;
  State state = State::of(1);
  for (Index i = 0; i < row.n; i += piece) {
    const Index end = std::min(i + piece, row.n);
    const double product = simd::prod(x + i, end - i);
    if (detail::is_in_range<op::Multiply>(product)) {
      state = state.then(State::of(product));
    } else {
      for (Index j = i; j < end; ++j) state = state.then(State::of(x[j]));
    }
  }
  return state;
}

template <Arithmetic T>
auto vector_fold(const detail::Fold<simd::Wide<T>, op::Add, detail::WideProduct<simd::Wide<T>>>&,
                 Row row, const T* x, const T* y) {
  return simd::dot(x, y, row.n);
}

template <Arithmetic T>
T vector_fold(const detail::Fold<T, op::Min>&, Row row, const T* x) {
  return simd::minimum(x, row.n);
}

template <Arithmetic T>
T vector_fold(const detail::Fold<T, op::Max>&, Row row, const T* x) {
  return simd::maximum(x, row.n);
}

template <Arithmetic T, bool Greatest>
detail::Located<T> vector_fold(const detail::PositionFold<T, Greatest>&, Row row, const T* x) {
  const Index best = Greatest ? simd::argmax(x, row.n) : simd::argmin(x, row.n);
  return {x[best], row.first + best};
}

template <Summable T>
Index vector_fold(const detail::Fold<Index, op::Add, detail::OneIf<op::Greater<T>>>& fold, Row row,
                  const T* x) {
  return simd::count_greater(x, row.n, fold.lift.predicate.threshold);
}

/// Whether a loop's comparisons cost more than gathering strided elements for the vector kernel.
template <class Op>
inline constexpr bool is_comparison =
    simd::is_one_of<Op, op::Min, op::Max, detail::FirstExtreme<false>, detail::FirstExtreme<true>>;

// Reductions of a matrix. Each gives the states of its columns, or of its rows, without the fold's
// start. Positions count from `first`.

template <Arithmetic T, class Finish>
void column_fold(
    const detail::Fold<simd::Wide<T>, op::Add, detail::Convert<simd::Wide<T>>, Finish>&,
    const simd::Matrix<T>& x, Index /*first*/, simd::Wide<T>* states) {
  simd::sum_columns(states, x);
}

template <Arithmetic T, class Finish>
void row_fold(const detail::Fold<simd::Wide<T>, op::Add, detail::Convert<simd::Wide<T>>, Finish>&,
              const simd::Matrix<T>& x, Index /*first*/, simd::Wide<T>* states) {
  simd::sum_rows(states, x);
}

template <Arithmetic T, class Op>
  requires simd::is_one_of<Op, op::Min, op::Max>
void column_fold(const detail::Fold<T, Op>&, const simd::Matrix<T>& x, Index /*first*/, T* states) {
  simd::extreme_of_columns(states, x, std::is_same_v<Op, op::Max>);
}

template <Arithmetic T, class Op>
  requires simd::is_one_of<Op, op::Min, op::Max>
void row_fold(const detail::Fold<T, Op>&, const simd::Matrix<T>& x, Index /*first*/, T* states) {
  simd::extreme_of_rows(states, x, std::is_same_v<Op, op::Max>);
}

template <Arithmetic T, bool Greatest>
void column_fold(const detail::PositionFold<T, Greatest>&, const simd::Matrix<T>& x, Index first,
                 detail::Located<T>* states) {
  alignas(64) T values[most_tile_lanes];
  alignas(64) simd::RowNumber<T> rows[most_tile_lanes];
  simd::locate_in_columns(values, rows, x, Greatest);
  for (Index i = 0; i < x.columns; ++i) states[i] = {values[i], first + rows[i]};
}

template <Arithmetic T, bool Greatest>
void row_fold(const detail::PositionFold<T, Greatest>&, const simd::Matrix<T>& x, Index first,
              detail::Located<T>* states) {
  alignas(64) Index columns[most_tile_lanes];
  simd::locate_in_rows(columns, x, Greatest);
  for (Index i = 0; i < x.rows; ++i) {
    states[i] = {x.first[i * x.pitch + columns[i]], first + columns[i]};
  }
}

// Scans. Each gives the carry after the row.

template <Summable T>
auto vector_scan(const detail::Fold<simd::Wide<T>, op::Add>&, Row row, simd::Prefix prefix,
                 simd::Wide<T> carry, simd::Scanned<T>* out, const T* x) {
  return simd::cumsum_ahead(out, x, row.n, carry, prefix, row.store, row.lookahead);
}

template <Arithmetic T>
auto vector_scan(const detail::Fold<simd::Wide<T>, op::Multiply>&, Row row, simd::Prefix prefix,
                 simd::Wide<T> carry, simd::Scanned<T>* out, const T* x) {
  return simd::cumprod_ahead(out, x, row.n, carry, prefix, row.store, row.lookahead);
}

template <class F, class... T>
concept HasVectorMap = requires(const F& f, T*... data) { vector_map(f, Row{}, data...); };

template <class Fold, class... T>
concept HasVectorFold = requires(const Fold& f, T*... data) { vector_fold(f, Row{}, data...); };

template <class Fold, class... T>
concept HasMatrixFolds = requires(const Fold& f, typename Fold::State* states) {
  column_fold(f, simd::Matrix<std::remove_const_t<T>>{}..., Index{}, states);
  row_fold(f, simd::Matrix<std::remove_const_t<T>>{}..., Index{}, states);
};

template <class Fold, class... T>
concept HasVectorScan = requires(const Fold& f, T*... data) {
  vector_scan(f, Row{}, simd::Prefix{}, f.start, data...);
};

}  // namespace gpukit::host
