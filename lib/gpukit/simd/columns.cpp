// Folds a few vectors of columns at a time, through a band of rows.
#include "gpukit/simd/matrix.hpp"

#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/columns.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/strips.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// Vectors of columns that go down a band together.
constexpr int abreast = 4;

/// A larger matrix may lie beyond the second-level cache. Each row of a band is then a stream of
/// reads, of which a core follows only a few.
constexpr std::int64_t most_near_bytes = 512 << 10;
constexpr std::int64_t far_band_rows = 8;

/// Keeps one value for each column.
template <class Fold, class Result>
struct ColumnValues : Fold {
  Result* results;

  HWY_INLINE void keep(std::int64_t at, const typename Fold::State& state, bool merges) const {
    put<typename Fold::Op>(results + at, Fold::values(state), merges);
  }
};

template <class T, class Order>
struct ColumnPlaces : PlainFold<T, T> {
  using Number = RowNumber<T>;
  struct State {
    Vector<T> value;
    Vector<Number> number;
  };
  T* values;
  Number* numbers;

  static HWY_INLINE auto beats(Vector<T> x, Vector<T> best) {
    constexpr bool greatest = std::is_same_v<Order, Greatest>;
    if constexpr (std::is_integral_v<T>) {
      return greatest ? x > best : x < best;
    } else {
      return hn::AndNot(greatest ? x <= best : x >= best, hn::Eq(best, best));
    }
  }
  static HWY_INLINE State of(const T* x, std::int64_t row) {
    return {load_once(x), splat(static_cast<Number>(row))};
  }
  static HWY_INLINE State start(const T* x, std::int64_t row) { return of(x, row); }
  static HWY_INLINE State join(const State& earlier, const State& later) {
    const auto takes = beats(later.value, earlier.value);
    return {hn::IfThenElse(takes, later.value, earlier.value),
            hn::IfThenElse(hn::RebindMask(Tag<Number>(), takes), later.number, earlier.number)};
  }
  HWY_INLINE void keep(std::int64_t at, const State& state, bool merges) const {
    const State best = merges ? join({load(values + at), load(numbers + at)}, state) : state;
    hn::StoreU(best.value, Tag<T>(), values + at);
    hn::StoreU(best.number, Tag<Number>(), numbers + at);
  }
};

/// Folds the rows from `top` to `end` into the results. Returns whether the fold trusts those.
template <class Fold, class T>
HWY_INLINE bool fold_band(const Fold fold, const Matrix<T>& x, std::int64_t top, std::int64_t end) {
  using Lane = typename Fold::Lane;
  constexpr std::int64_t width = lanes<Lane>;
  const std::int64_t columns = x.columns;
  const std::int64_t pitch = x.pitch;
  const T* band = x.first + top * pitch;
  Vector<Lane> seen = splat<Lane>(0);
  std::int64_t at = 0;
  for (; at + abreast * width <= columns; at += abreast * width) {
    typename Fold::State states[abreast]{};
    fold_strips<Fold>(states, Strips<T>{band + at, width, pitch, end - top, top});
#pragma GCC unroll 4
    for (int k = 0; k < abreast; ++k) {
      seen = Fold::watch(seen, states[k]);
      fold.keep(at + k * width, states[k], top > 0);
    }
  }
  for (; at < columns; at += width) {
    // The last vector may overlap the one before it.
    const std::int64_t from = std::min(at, columns - width);
    typename Fold::State state[1]{};
    fold_strips<Fold>(state, Strips<T>{band + from, width, pitch, end - top, top});
    seen = Fold::watch(seen, state[0]);
    fold.keep(from, top > 0 ? Fold::counted(state[0], at - from) : state[0], top > 0);
  }
  return Fold::trusts(seen);
}

template <class Fold, class T>
HWY_NOINLINE bool fold_columns(const Fold fold, const Matrix<T>& x) {
  const bool is_far = x.rows * std::abs(x.pitch) * std::int64_t{sizeof(T)} > most_near_bytes;
  const std::int64_t rows = is_far ? far_band_rows : longest_strip;
  for (std::int64_t top = 0; top < x.rows; top += rows) {
    if (!fold_band(fold, x, top, std::min(top + rows, x.rows))) return false;
  }
  return true;
}

template <class Quick, class Sure, class Result, class T>
HWY_INLINE void fold_surely(Result* results, const Matrix<T>& x) {
  if (HWY_LIKELY(fold_columns(ColumnValues<Quick, Result>{{}, results}, x))) return;
  fold_columns(ColumnValues<Sure, Result>{{}, results}, x);
}

template <class T>
void sum_columns(Wide<T>* sums, const Matrix<T>& x) {
  fold_surely<QuickTotals<T>, Totals<T>>(detail::wrapping(sums), x);
}

template <class T>
void extreme_of_columns(T* extremes, const Matrix<T>& x, bool greatest) {
  if (greatest) return fold_surely<QuickBests<T, Greatest>, Bests<T, Greatest>>(extremes, x);
  fold_surely<QuickBests<T, Least>, Bests<T, Least>>(extremes, x);
}

template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, const Matrix<T>& x, bool greatest) {
  if (greatest) {
    fold_columns(ColumnPlaces<T, Greatest>{{}, extremes, rows}, x);
  } else {
    fold_columns(ColumnPlaces<T, Least>{{}, extremes, rows}, x);
  }
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void sum_columns(Wide<T>* sums, const Matrix<T>& x) {
  GPUKIT_DISPATCH(sum_columns<T>)(sums, x);
}

template <class T>
void extreme_of_columns(T* extremes, const Matrix<T>& x, bool greatest) {
  GPUKIT_DISPATCH(extreme_of_columns<T>)(extremes, x, greatest);
}

template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, const Matrix<T>& x, bool greatest) {
  GPUKIT_DISPATCH(locate_in_columns<T>)(extremes, rows, x, greatest);
}

GPUKIT_INSTANTIATE_ARITHMETIC(sum_columns);
GPUKIT_INSTANTIATE_ARITHMETIC(extreme_of_columns);
GPUKIT_INSTANTIATE_ARITHMETIC(locate_in_columns);

}  // namespace gpukit::simd
#endif
