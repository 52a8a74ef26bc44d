// Folds a few rows at a time, which then share the work of combining their vectors' lanes.
#include "gpukit/simd/matrix.hpp"

#include "gpukit/simd/reduce.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/rows.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/strips.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// As many rows go together as 16 bytes have lanes.
template <class Lane>
constexpr int together = std::min<int>(lanes<Lane>, 16 / sizeof(Lane));

/// A longer row is several streams of reads by itself, and its runs need adding in a tree.
constexpr std::int64_t longest_row_bytes = 64 << 10;

#if HWY_TARGET != HWY_SCALAR
template <class Op, class V>
HWY_INLINE auto fold_blocks(V vector) {
  if constexpr (sizeof(V) == 16) {
    return vector;
  } else {
    const hn::Half<hn::DFromV<V>> half;
    return fold_blocks<Op>(Op{}(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}

/// In each block of 16 bytes, combines the two halves of `a` and those of `b`, and interleaves them
/// in units of a `Word`.
template <class Op, class Word, class V>
HWY_INLINE V fold_halves(V a, V b) {
  const hn::DFromV<V> tag;
  const Tag<Word> words;
  const Vector<Word> first = hn::BitCast(words, a);
  const Vector<Word> second = hn::BitCast(words, b);
  return Op{}(hn::BitCast(tag, hn::InterleaveLower(words, first, second)),
              hn::BitCast(tag, hn::InterleaveUpper(words, first, second)));
}
#endif

/// Lane k of the result combines all the lanes of state k.
template <class Fold, int Count>
HWY_INLINE auto fold_lanes(const typename Fold::State (&states)[Count]) {
#if HWY_TARGET == HWY_SCALAR
  return Fold::values(states[0]);
#else
  using Op = typename Fold::Op;
  using Lane = typename Fold::Lane;
  const auto low = fold_halves<Op, Lane>(Fold::values(states[0]), Fold::values(states[1]));
  if constexpr (Count == 2) {
    return fold_blocks<Op>(low);
  } else {
    const auto high = fold_halves<Op, Lane>(Fold::values(states[2]), Fold::values(states[3]));
    return fold_blocks<Op>(fold_halves<Op, double>(low, high));
  }
#endif
}

template <class Fold, int Count, class T>
HWY_INLINE void fold_one_by_one(typename Fold::State (&states)[Count], const Strips<T>& x) {
#pragma GCC unroll 4
  for (int k = 0; k < Count; ++k) {
    typename Fold::State state[1]{};
    fold_strips<Fold>(state, Strips<T>{x.first + k * x.apart, 0, x.step, x.length});
    states[k] = state[0];
  }
}

/// Returns false if the rows have to be folded one by one.
template <class Fold, class Result, class T>
HWY_NOINLINE bool fold_rows(Result* results, const Matrix<T>& matrix) {
  using Lane = typename Fold::Lane;
  constexpr std::int64_t width = lanes<Lane>;
  constexpr int count = together<Lane>;
  const auto [first, rows, columns, pitch] = matrix;
  if (rows < count || columns * std::int64_t{sizeof(T)} > longest_row_bytes) return false;
  const std::int64_t vectors = columns / width;
  const std::int64_t overlap = -columns & (width - 1);
  // Shorter rows had better share a loop, and longer ones are streams of their own. Between them, a
  // core's prefetcher follows best if they are read in order.
  const bool is_one_stream = vectors >= 8 && vectors <= longest_strip;
  Vector<Lane> seen = splat<Lane>(0);
  for (std::int64_t next = 0; next < rows; next += count) {
    // The last rows may overlap those before them, and the last vector the one before it.
    const std::int64_t row = std::min(next, rows - count);
    const T* top = first + row * pitch;
    for (std::int64_t done = 0; done < vectors; done += longest_strip) {
      const std::int64_t length = std::min(longest_strip, vectors - done);
      typename Fold::State states[count]{};
      const Strips<T> strips{top + done * width, pitch, width, length};
      is_one_stream ? fold_one_by_one<Fold>(states, strips) : fold_strips<Fold>(states, strips);
      if (overlap != 0 && done + length == vectors) {
#pragma GCC unroll 4
        for (int k = 0; k < count; ++k) {
          const auto last = Fold::of(top + k * pitch + columns - width, 0);
          states[k] = Fold::join(states[k], Fold::counted(last, overlap));
        }
      }
#pragma GCC unroll 4
      for (int k = 0; k < count; ++k) seen = Fold::watch(seen, states[k]);
      put<typename Fold::Op>(results + row, fold_lanes<Fold>(states), done > 0);
    }
  }
  return Fold::trusts(seen);
}

template <class T>
void sum_rows(Wide<T>* sums, const Matrix<T>& x) {
  if (HWY_LIKELY(fold_rows<QuickTotals<T>>(detail::wrapping(sums), x))) return;
  for (std::int64_t i = 0; i < x.rows; ++i) sums[i] = simd::sum(x.first + i * x.pitch, x.columns);
}

template <class T>
bool fold_extremes(T* extremes, const Matrix<T>& x, bool greatest) {
  return greatest ? fold_rows<QuickBests<T, Greatest>>(extremes, x)
                  : fold_rows<QuickBests<T, Least>>(extremes, x);
}

template <class T>
void extreme_of_rows(T* extremes, const Matrix<T>& x, bool greatest) {
  if (HWY_LIKELY(fold_extremes(extremes, x, greatest))) return;
  const auto extreme = greatest ? simd::maximum<T> : simd::minimum<T>;
  for (std::int64_t i = 0; i < x.rows; ++i) extremes[i] = extreme(x.first + i * x.pitch, x.columns);
}

/// Finds the extremes of a few rows, and looks for them while those are in the first-level cache.
template <class T>
void locate_in_rows(std::int64_t* columns, const Matrix<T>& x, bool greatest) {
  constexpr std::int64_t batch_bytes = 16 << 10;
  constexpr std::int64_t most_rows = 64;
  const std::int64_t fitting = batch_bytes / (x.columns * std::int64_t{sizeof(T)}) / 4 * 4;
  const std::int64_t batch = std::clamp<std::int64_t>(fitting, 1, most_rows);
  const auto locate = greatest ? simd::argmax<T> : simd::argmin<T>;
  T extremes[most_rows];
  for (std::int64_t top = 0; top < x.rows; top += batch) {
    const Matrix<T> part{x.first + top * x.pitch, std::min(batch, x.rows - top), x.columns,
                         x.pitch};
    const bool found = fitting > 0 && fold_extremes(extremes, part, greatest);
    for (std::int64_t i = 0; i < part.rows; ++i) {
      const T* row = part.first + i * part.pitch;
      columns[top + i] =
          found ? find_first(row, part.columns, extremes[i]) : locate(row, part.columns);
    }
  }
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void sum_rows(Wide<T>* sums, const Matrix<T>& x) {
  GPUKIT_DISPATCH(sum_rows<T>)(sums, x);
}

template <class T>
void extreme_of_rows(T* extremes, const Matrix<T>& x, bool greatest) {
  GPUKIT_DISPATCH(extreme_of_rows<T>)(extremes, x, greatest);
}

template <class T>
void locate_in_rows(std::int64_t* columns, const Matrix<T>& x, bool greatest) {
  GPUKIT_DISPATCH(locate_in_rows<T>)(columns, x, greatest);
}

GPUKIT_INSTANTIATE_ARITHMETIC(sum_rows);
GPUKIT_INSTANTIATE_ARITHMETIC(extreme_of_rows);
GPUKIT_INSTANTIATE_ARITHMETIC(locate_in_rows);

}  // namespace gpukit::simd
#endif
