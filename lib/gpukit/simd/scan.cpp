// Prefix sums and products, scanned inside each register.
#include "gpukit/simd/scan.hpp"

#include <cmath>
#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/scan.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// Lanes move cheaply inside a block of 16 bytes, and at a higher cost between blocks.
template <class T>
[[maybe_unused]] constexpr int block_lanes = std::min<int>(lanes<T>, 16 / sizeof(T));

/// Lane i is to take lane `Source(i)`, or none if that is negative.
template <class T, int (*Source)(int)>
struct Move {
  using Index = hwy::MakeSigned<T>;
  static constexpr auto sources = [] {
    std::array<Index, lanes<T>> table{};
    for (int lane = 0; lane < lanes<T>; ++lane) table[lane] = Source(lane);
    return table;
  }();

  static HWY_INLINE Vector<T> of(Vector<T> vector) {
    const auto indices = hn::Max(load(sources.data()), splat<Index>(0));
    return hn::TableLookupLanes(vector, hn::IndicesFromVec(Tag<T>(), indices));
  }

  /// `to`, combined with what each lane takes from `from`. AVX-512 masks the operation itself.
  template <class Op>
  static HWY_INLINE Vector<T> combine(Vector<T> to, Vector<T> from) {
    const auto takes = hn::RebindMask(Tag<T>(), load(sources.data()) > splat<Index>(-1));
    return hn::IfThenElse(takes, Op{}(to, of(from)), to);
  }
};

constexpr int previous_lane(int lane) { return lane - 1; }

template <class T>
constexpr int last_lane(int /*lane*/) {
  return lanes<T> - 1;
}

template <class T, int Blocks>
constexpr int end_of_earlier_block(int lane) {
  return (lane / block_lanes<T> - Blocks + 1) * block_lanes<T> - 1;
}

template <class T>
struct ScannedVector {
  Vector<T> prefixes;
  Vector<T> total;
};

template <class Op, class T>
HWY_INLINE ScannedVector<T> scan_lanes(Vector<T> v) {
#if HWY_TARGET == HWY_SCALAR
  return {v, v};
#else
  constexpr Op op;
  const Tag<T> tag;
  const Vector<T> identity = splat(Op::template identity<T>);
  v = op(v, hn::CombineShiftRightBytes<16 - sizeof(T)>(tag, v, identity));
  if constexpr (sizeof(T) == 4) v = op(v, hn::CombineShiftRightBytes<8>(tag, v, identity));
  constexpr int blocks = lanes<T> / block_lanes<T>;
  if constexpr (blocks <= 2) {
    const Vector<T> own = hn::Broadcast<block_lanes<T> - 1>(v);
    if constexpr (blocks == 1) return {v, own};
    v = op(v, hn::ConcatLowerLower(tag, own, identity));
  } else {
    static_assert(blocks == 4);
    v = Move<T, end_of_earlier_block<T, 1>>::template combine<Op>(v, v);
    v = Move<T, end_of_earlier_block<T, 2>>::template combine<Op>(v, v);
  }
  return {v, Move<T, last_lane<T>>::of(v)};
#endif
}

/// Scans elements of `T` into `Out`, in vectors of `Lane`.
template <class Op, class T, class Lane, class Out>
struct Scanner {
  using Carry = Wrapping<Wide<T>>;
  static constexpr Op op{};
  static constexpr std::int64_t width = lanes<Lane>;

  /// A sum of reals restarts from zero in each run, and only the run's total goes into the carry.
  /// Small terms are thus not rounded against a large carry one at a time.
  static constexpr bool restarts = is_real<T> && std::is_same_v<Op, Plus>;

  /// Neighbours can overflow or underflow together where no prefix does. Such a run is scanned
  /// again in order. A vector of floats that are multiplied as doubles has room.
  static constexpr bool watches_range = is_real<T> && std::is_same_v<T, Lane>;
  static constexpr std::int64_t run = watches_range ? 64 * width : std::int64_t{1} << 40;

  Out* out;
  const T* x;
  Carry carry;
  Prefix prefix;
  std::int64_t lookahead;

  void elements(std::int64_t i, std::int64_t end) {
    for (; i < end; ++i) {
      const Carry before = carry;
      carry = op(carry, static_cast<Carry>(x[i]));
      out[i] = static_cast<Out>(prefix == Prefix::inclusive ? carry : before);
    }
  }

  static HWY_INLINE void put(Vector<Lane> values, Out* to, Store store) {
    const hn::Rebind<Out, Tag<Lane>> tag;
    hn::Vec<decltype(tag)> narrow;
    if constexpr (std::is_same_v<Lane, Out>) {
      narrow = values;
    } else if constexpr (width == 1) {
      // Highway's scalar DemoteTo turns an infinity into the largest finite value.
      narrow = hn::Set(tag, static_cast<Out>(hn::GetLane(values)));
    } else {
      narrow = hn::DemoteTo(tag, values);
    }
    if constexpr (width * sizeof(Out) >= HWY_STREAM_MULTIPLE) {
      if (store == Store::streaming) return hn::Stream(narrow, tag, to);
    }
    hn::StoreU(narrow, tag, to);
  }

  /// Whether a run's results can stand, given the vector into which `scan_run` has folded them.
  HWY_INLINE bool stayed_in_range(Vector<Lane> seen) const {
    using Limits = std::numeric_limits<Lane>;
    auto spoilt = hn::IsNaN(seen * splat<Lane>(0));
    if constexpr (restarts) {
      if (sizeof(Lane) < sizeof(Carry) && std::abs(carry) > Limits::max() && std::isfinite(carry))
        return false;
    } else if (carry != 0) {
      spoilt = hn::Or(spoilt, hn::Abs(seen) < splat(Limits::min()));
    }
    return HWY_LIKELY(hn::AllFalse(Tag<Lane>(), spoilt)) || std::isnan(carry);
  }

  /// Scans one run of whole vectors. Returns false, with the carry unchanged, if it left the range.
  /// The input is copied to `saved`, unless that is null.
  HWY_INLINE bool scan_run(std::int64_t i, std::int64_t end, Store store, Lane* saved) {
    const Vector<Lane> identity = splat(Op::template identity<Lane>);
    const Vector<Lane> start = splat(static_cast<Lane>(carry));
    Vector<Lane> so_far = restarts ? identity : start;
    // Two take turns, so that neither waits for itself. A sum's go through the idle multipliers.
    Vector<Lane> seen = identity;
    Vector<Lane> seen_before = identity;
    for (; i < end; i += width) {
      if (store == Store::streaming) read_ahead(x + i, lookahead);
      const Vector<Lane> input = load_as<Lane>(x + i);
      if (saved != nullptr) hn::Store(input, Tag<Lane>(), std::exchange(saved, saved + width));
      const auto [own, total] = scan_lanes<Op, Lane>(input);
      const Vector<Lane> prefixes =
          prefix == Prefix::inclusive
              ? op(so_far, own)
              : Move<Lane, previous_lane>::template combine<Op>(so_far, own);
      put(restarts ? op(start, prefixes) : prefixes, out + i, store);
      so_far = op(so_far, total);
      if constexpr (watches_range) {
        const Vector<Lane> next =
            restarts ? hn::MulAdd(prefixes, identity, seen_before) : own * seen_before;
        seen_before = seen;
        seen = next;
      }
    }
    if constexpr (watches_range) {
      seen = op(seen, seen_before);
      if (!stayed_in_range(restarts ? seen + so_far : seen)) return false;
    }
    carry = restarts ? carry + hn::GetLane(so_far) : hn::GetLane(so_far);
    return true;
  }

  /// The range is a whole number of vectors.
  void vectors(std::int64_t i, std::int64_t end, Store store) {
    Scanner self = *this;  // A copy that the stores cannot alias stays in registers.
    for (; i < end; i += run) {
      const std::int64_t length = std::min(run, end - i);
      if constexpr (watches_range) {
        alignas(line_bytes) T saved[run];
        const bool in_place = self.out == self.x;
        if (self.scan_run(i, i + length, store, in_place ? saved : nullptr)) continue;
        Scanner again{out + i, in_place ? saved : x + i, self.carry, prefix, lookahead};
        again.elements(0, length);
        self.carry = again.carry;
      } else {
        self.scan_run(i, i + length, store, nullptr);
      }
    }
    carry = self.carry;
  }

  Wide<T> all(std::int64_t n, Store store) {
    const WholeLines body =
        store == Store::streaming ? whole_lines(out, n) : WholeLines{0, n / width * width};
    elements(0, body.begin);
    vectors(body.begin, body.end, store);
    elements(body.end, n);
    return static_cast<Wide<T>>(carry);
  }
};

template <class Op, class Lane, class T>
Wide<T> scan(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix, Store store,
             std::int64_t lookahead) {
  Scanner<Op, T, Wrapping<Lane>, Wrapping<Scanned<T>>> scanner{
      detail::wrapping(out), x, static_cast<Wrapping<Wide<T>>>(carry), prefix, lookahead};
  return scanner.all(n, store);
}

template <class T>
Wide<T> cumsum(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
               Store store, std::int64_t lookahead) {
  return scan<Plus, Scanned<T>>(out, x, n, carry, prefix, store, lookahead);
}

/// In wide lanes, where no vector of floats can overflow on its own.
template <class T>
Wide<T> cumprod(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                Store store, std::int64_t lookahead) {
  return scan<Times, Wide<T>>(out, x, n, carry, prefix, store, lookahead);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
Wide<T> cumsum_ahead(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                     Store store, std::int64_t lookahead) {
  return GPUKIT_DISPATCH(cumsum<T>)(out, x, n, carry, prefix, store, lookahead);
}

template <class T>
Wide<T> cumprod_ahead(Scanned<T>* out, const T* x, std::int64_t n, Wide<T> carry, Prefix prefix,
                      Store store, std::int64_t lookahead) {
  return GPUKIT_DISPATCH(cumprod<T>)(out, x, n, carry, prefix, store, lookahead);
}

GPUKIT_INSTANTIATE_SUMMABLE(cumsum_ahead);
GPUKIT_INSTANTIATE_ARITHMETIC(cumprod_ahead);

}  // namespace gpukit::simd
#endif
