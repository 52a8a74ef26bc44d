// Prefix sums of many short rows, which share vectors.
#include "gpukit/simd/scan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/scan_rows.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

template <class T>
struct RowScanner {
  using Index = hwy::MakeSigned<T>;
  static constexpr std::int64_t width = lanes<T>;

  T* out;
  const T* x;
  std::int64_t length;
  T start;
  Prefix prefix;

  /// Returns the last prefix, given the one before element `i`.
  HWY_NOINLINE T elements(std::int64_t i, std::int64_t end, T carry) const {
    for (std::int64_t column = i % length; i < end; ++i) {
      const T before = column == 0 ? start : carry;
      carry = before + x[i];
      out[i] = prefix == Prefix::inclusive ? carry : before;
      if (++column == length) column = 0;
    }
    return carry;
  }

  static HWY_INLINE Vector<T> take(Vector<T> vector, Vector<Index> sources) {
    return hn::TableLookupLanes(vector,
                                hn::IndicesFromVec(Tag<T>(), hn::Max(sources, splat<Index>(0))));
  }

  static HWY_INLINE auto above(Vector<Index> a, Vector<Index> b) {
    return hn::RebindMask(Tag<T>(), a > b);
  }

  /// The same for whole vectors, up to one whose prefixes are not all finite: neighbours can
  /// overflow together where no prefix does. Moves `begin` past those that it has written.
  /// With `WholeRows`, no row crosses from one vector into the next.
  template <bool WholeRows>
  HWY_NOINLINE T vectors(std::int64_t& begin, std::int64_t end, T last, Store store) const {
    const RowScanner self = *this;  // A copy that the stores cannot alias stays in registers.
    const Vector<Index> lane = hn::Iota(Tag<Index>(), 0);
    const Vector<Index> one = splat<Index>(1);
    [[maybe_unused]] const Vector<Index> period = splat(static_cast<Index>(length));
    [[maybe_unused]] const Vector<Index> advance = splat(static_cast<Index>(width % length));
    std::array<Index, width> columns{static_cast<Index>(begin % length)};
    for (int k = 1; k < width; ++k) {
      columns[k] = columns[k - 1] + 1 == length ? 0 : columns[k - 1] + 1;
    }
    Vector<Index> column = load(columns.data());
    Vector<T> carry = splat(last);
    std::int64_t i = begin;
    for (; i < end; i += width) {
      if (store == Store::streaming) read_ahead(self.x + i, usual_lookahead);
      const auto starts_row = above(one, column);
      const Vector<Index> reach = hn::Min(column, lane);
      Vector<T> sums = load(self.x + i);
      sums = hn::IfThenElse(starts_row, splat(self.start) + sums, sums);
#pragma GCC unroll 4
      for (Index shift = 1; shift < width; shift *= 2) {
        sums = hn::IfThenElse(above(reach, splat<Index>(shift - 1)),
                              sums + take(sums, lane - splat(shift)), sums);
      }
      if constexpr (!WholeRows) sums = hn::IfThenElse(above(column, lane), carry + sums, sums);
      if (HWY_UNLIKELY(!hn::AllFalse(Tag<T>(), hn::IsNaN(sums * splat<T>(0))))) break;

      Vector<T> results = sums;
      if (self.prefix == Prefix::exclusive) {
        results = hn::IfThenElse(above(one, lane), carry, take(sums, lane - one));
        results = hn::IfThenElse(starts_row, splat(self.start), results);
      }
      if (store == Store::streaming) {
        hn::Stream(results, Tag<T>(), self.out + i);
      } else {
        hn::StoreU(results, Tag<T>(), self.out + i);
      }
      if constexpr (!WholeRows) {
        carry = take(sums, splat<Index>(width - 1));
        column = column + advance;
        column = hn::IfThenElse(period > column, column, column - period);
      }
    }
    begin = i;
    return hn::GetLane(carry);
  }
};

template <class T>
void cumsum_rows(T* out, const T* x, std::int64_t rows, std::int64_t length, T start, Prefix prefix,
                 Store store) {
  const RowScanner<T> scanner{out, x, length, start, prefix};
  const std::int64_t n = rows * length;
  WholeLines body = whole_lines(out, n);
  T carry = scanner.elements(0, body.begin, start);
  carry = lanes<T> % length == 0 && body.begin % length == 0
              ? scanner.template vectors<true>(body.begin, body.end, carry, store)
              : scanner.template vectors<false>(body.begin, body.end, carry, store);
  scanner.elements(body.begin, n, carry);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void cumsum_rows(T* out, const T* x, std::int64_t rows, std::int64_t length, T start, Prefix prefix,
                 Store store) {
  GPUKIT_DISPATCH(cumsum_rows<T>)(out, x, rows, length, start, prefix, store);
}

GPUKIT_INSTANTIATE_REAL(cumsum_rows);

}  // namespace gpukit::simd
#endif
