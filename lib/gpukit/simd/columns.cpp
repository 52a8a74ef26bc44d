// Folds a vector of columns at a time, through a band of rows.
#include "gpukit/simd/columns.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/columns.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// Each row of a band is a stream of reads. Memory is fastest if the next band is asked for early.
constexpr std::int64_t band_rows = read_streams;

/// Vectors of columns that go down a band together.
constexpr int abreast = 4;

// A column fold keeps its results in arrays. It can `get` a vector of them as a `State` and `put`
// one back, and makes states with `first` and `next`.

template <class L, class Op>
struct ColumnValues {
  using Lane = L;
  using State = Vector<Lane>;
  Lane* values;

  HWY_INLINE State get(std::int64_t at) const { return load(values + at); }
  HWY_INLINE void put(std::int64_t at, State state) const {
    hn::StoreU(state, Tag<Lane>(), values + at);
  }
  static HWY_INLINE State first(Vector<Lane> x) { return x; }
  static HWY_INLINE State next(State state, Vector<Lane> x, std::int64_t /*row*/) {
    return Op{}(state, x);
  }
};

template <bool Greatest>
struct Better {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    if constexpr (std::is_integral_v<hn::TFromV<V>>) {
      return Greatest ? hn::Max(a, b) : hn::Min(a, b);
    } else {
      // Equal values differ at most in the sign of a zero.
      const V tied = hn::IfThenElse(a == b, Greatest ? hn::And(a, b) : hn::Or(a, b), b);
      return hn::IfThenElse(hn::Or(Greatest ? a > b : a < b, hn::IsNaN(a)), a, tied);
    }
  }
};

template <class T, bool Greatest>
struct ColumnPlaces {
  using Lane = T;
  using Number = RowNumber<T>;
  struct State {
    Vector<T> value;
    Vector<Number> number;
  };
  T* values;
  Number* numbers;

  static HWY_INLINE auto beats(Vector<T> x, Vector<T> best) {
    if constexpr (std::is_integral_v<T>) {
      return Greatest ? x > best : x < best;
    } else {
      return hn::AndNot(Greatest ? x <= best : x >= best, hn::Eq(best, best));
    }
  }
  HWY_INLINE State get(std::int64_t at) const { return {load(values + at), load(numbers + at)}; }
  HWY_INLINE void put(std::int64_t at, const State& state) const {
    hn::StoreU(state.value, Tag<T>(), values + at);
    hn::StoreU(state.number, Tag<Number>(), numbers + at);
  }
  static HWY_INLINE State first(Vector<T> x) { return {x, splat<Number>(0)}; }
  static HWY_INLINE State next(const State& best, Vector<T> x, std::int64_t row) {
    const auto takes = beats(x, best.value);
    return {hn::IfThenElse(takes, x, best.value),
            hn::IfThenElse(hn::RebindMask(Tag<Number>(), takes), splat(static_cast<Number>(row)),
                           best.number)};
  }
};

/// Vectors past the last whole one overlap it in the input, and only at the end in the results.
template <class Fold, class T>
HWY_NOINLINE void fold_columns(const Fold fold, const Matrix<T> x) {
  using Lane = typename Fold::Lane;
  constexpr std::int64_t width = lanes<Lane>;
  constexpr std::int64_t size = sizeof(T);
  static_assert(most_columns % (abreast * width) == 0);
  const std::int64_t last = x.columns - width;
  for (std::int64_t top = 0; top < x.rows; top += band_rows) {
    const std::int64_t end = std::min(top + band_rows, x.rows);
    for (std::int64_t at = 0; at < x.columns; at += abreast * width) {
      std::int64_t from[abreast];
      typename Fold::State states[abreast]{};
      for (int k = 0; k < abreast; ++k) {
        from[k] = std::min(at + k * width, last);
        states[k] =
            top == 0 ? Fold::first(load_as<Lane>(x.first + from[k])) : fold.get(at + k * width);
      }
      for (std::int64_t row = std::max<std::int64_t>(top, 1); row < end; ++row) {
        const T* elements = x.first + row * x.pitch;
        for (int k = 0; k < abreast; ++k) {
          if (k * width * size % line_bytes == 0) {
            read_ahead(elements + from[k], band_rows * x.pitch * size);
          }
          states[k] = Fold::next(states[k], load_as<Lane>(elements + from[k]), row);
        }
      }
      for (int k = 0; k < abreast; ++k) fold.put(at + k * width, states[k]);
    }
  }
  fold.put(last, fold.get((x.columns - 1) / width * width));
}

/// Widening costs more than reading, so each band is first added as floats. Returns false if a sum
/// is not finite, since that may be a band's overflow.
HWY_NOINLINE bool sum_float_bands(double* sums, const Matrix<float> x) {
  constexpr std::int64_t width = lanes<double>;
  constexpr std::int64_t per_step = fewest_columns;
  const std::int64_t last = x.columns - per_step;
  const std::int64_t padded = (x.columns + per_step - 1) / per_step * per_step;
  std::fill_n(sums, padded, -0.0);
  const auto add_band = [&](std::int64_t top, auto rows) HWY_ATTR {
    for (std::int64_t at = 0; at < padded; at += per_step) {
      const float* band = x.first + top * x.pitch + std::min(at, last);
      for (std::int64_t row = 0; row < rows; ++row) {
        read_ahead(band + row * x.pitch, band_rows * x.pitch * std::int64_t{sizeof(float)});
      }
      for (std::int64_t k = 0; k < per_step; k += lanes<float>) {
        Vector<float> sum = load(band + k);
        for (std::int64_t row = 1; row < rows; ++row) sum = sum + load(band + row * x.pitch + k);
        const auto elements = to_array<float>(sum);
        for (std::int64_t half = 0; half < lanes<float>; half += width) {
          double* totals = sums + at + k + half;
          hn::StoreU(load(totals) + load_as<double>(elements.data() + half), Tag<double>(), totals);
        }
      }
    }
  };
  std::int64_t top = 0;
  for (; top + band_rows <= x.rows; top += band_rows) {
    add_band(top, std::integral_constant<std::int64_t, band_rows>());
  }
  for (; top < x.rows; ++top) add_band(top, std::integral_constant<std::int64_t, 1>());

  Vector<double> seen = splat(0.0);
  for (std::int64_t at = 0; at < padded; at += width) seen = seen + load(sums + at);
  std::memmove(sums + last, sums + padded - per_step, per_step * sizeof(double));
  return hn::AllFalse(Tag<double>(), hn::IsNaN(seen * splat(0.0)));
}

template <class T>
void sum_columns(Wide<T>* sums, Matrix<T> x) {
  if constexpr (std::is_same_v<T, float>) {
    if (HWY_LIKELY(sum_float_bands(sums, x))) return;
  }
  fold_columns(ColumnValues<Wrapping<Wide<T>>, Plus>{detail::wrapping(sums)}, x);
}

template <class T>
void extreme_of_columns(T* extremes, Matrix<T> x, bool greatest) {
  if (greatest) return fold_columns(ColumnValues<T, Better<true>>{extremes}, x);
  fold_columns(ColumnValues<T, Better<false>>{extremes}, x);
}

template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, Matrix<T> x, bool greatest) {
  if (greatest) return fold_columns(ColumnPlaces<T, true>{extremes, rows}, x);
  fold_columns(ColumnPlaces<T, false>{extremes, rows}, x);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void sum_columns(Wide<T>* sums, Matrix<T> x) {
  GPUKIT_DISPATCH(sum_columns<T>)(sums, x);
}

template <class T>
void extreme_of_columns(T* extremes, Matrix<T> x, bool greatest) {
  GPUKIT_DISPATCH(extreme_of_columns<T>)(extremes, x, greatest);
}

template <class T>
void locate_in_columns(T* extremes, RowNumber<T>* rows, Matrix<T> x, bool greatest) {
  GPUKIT_DISPATCH(locate_in_columns<T>)(extremes, rows, x, greatest);
}

GPUKIT_INSTANTIATE_ARITHMETIC(sum_columns);
GPUKIT_INSTANTIATE_ARITHMETIC(extreme_of_columns);
GPUKIT_INSTANTIATE_ARITHMETIC(locate_in_columns);

}  // namespace gpukit::simd
#endif
