// Folds several lines of vectors side by side, for the kernels that go down the columns or along
// the rows of a matrix. Included once for each target.
#if defined(GPUKIT_SIMD_STRIPS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUKIT_SIMD_STRIPS_HPP
#undef GPUKIT_SIMD_STRIPS_HPP
#else
#define GPUKIT_SIMD_STRIPS_HPP
#endif

#include "gpukit/simd/detail/orders.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {

// A fold makes a `State` of each vector, and can `join` two. It says how a strip `start`s, how to
// leave out lanes that were `counted` before, and what `values` a state stands for, which `Op`
// combines further. A quick fold may go wrong: it `watch`es every state, and afterwards says
// whether it `trusts` them.

/// The most vectors in a strip. Floats are thus rounded at most 20 times within one.
inline constexpr std::int64_t longest_strip = 64;

/// The parts of a fold that is always right, and to which an element twice is the same as once.
template <class T, class L>
struct PlainFold {
  using Lane = L;
  using State = Vector<L>;

  static HWY_INLINE State of(const T* x, std::int64_t /*number*/) { return load_as<L>(x); }
  static HWY_INLINE State start(const T* x, std::int64_t /*number*/) { return load_as<L>(x); }
  static HWY_INLINE Vector<L> values(State state) { return state; }

  template <class Any>
  static HWY_INLINE Any counted(const Any& state, std::int64_t /*lanes*/) {
    return state;
  }
  template <class Any>
  static HWY_INLINE Vector<L> watch(Vector<L> seen, const Any& /*state*/) {
    return seen;
  }
  static HWY_INLINE bool trusts(Vector<L> /*seen*/) { return true; }
};

/// Widening costs more than reading, so the quick sum of floats has lanes of floats.
template <class T, class L = Wrapping<Wide<T>>>
struct Totals : PlainFold<T, L> {
  using Op = Plus;
  using State = Vector<L>;
  static constexpr bool can_overflow = std::is_same_v<L, float>;

  static HWY_INLINE State start(const T* /*x*/, std::int64_t /*number*/) {
    return splat(Plus::identity<L>);
  }
  static HWY_INLINE State join(State a, State b) { return a + b; }
  static HWY_INLINE State counted(State state, std::int64_t count) {
    return hn::IfThenElse(hn::FirstN(Tag<L>(), count), splat(Plus::identity<L>), state);
  }

  /// The factor makes `seen` overflow wherever the sum of the state's lanes might.
  static HWY_INLINE Vector<L> watch(Vector<L> seen, [[maybe_unused]] State state) {
    if constexpr (can_overflow) seen = hn::MulAdd(state, splat<L>(4 * lanes<L>), seen);
    return seen;
  }
  static HWY_INLINE bool trusts([[maybe_unused]] Vector<L> seen) {
    if constexpr (can_overflow) return hn::AllFalse(Tag<L>(), hn::IsNaN(seen * splat<L>(0)));
    return true;
  }
};

template <class T>
using QuickTotals = std::conditional_t<is_real<T>, Totals<T, T>, Totals<T>>;

/// NaN wins, and -0 is below +0.
template <class Order>
struct Better {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    if constexpr (std::is_integral_v<hn::TFromV<V>>) {
      return Order::of(a, b);
    } else {
      // Equal values differ at most in the sign of a zero.
      const V tied = hn::IfThenElse(a == b, Order::sign_of(a, b), b);
      const auto beats = std::is_same_v<Order, Greatest> ? a > b : a < b;
      return hn::IfThenElse(hn::Or(beats, hn::IsNaN(a)), a, tied);
    }
  }
};

template <class T, class Order>
struct Bests : PlainFold<T, T> {
  using Op = Better<Order>;
  static HWY_INLINE Vector<T> join(Vector<T> a, Vector<T> b) { return Op{}(a, b); }
};

/// Half the work of `Bests`, and right unless there is a NaN.
template <class T, class Order>
struct BestNumbers : PlainFold<T, T> {
  using Op = Better<Order>;
  using State = Extremes<T>;

  static HWY_INLINE State of(const T* x, std::int64_t /*number*/) {
    const Vector<T> vector = load_once(x);
    return {vector, vector, vector};
  }
  static HWY_INLINE State start(const T* x, std::int64_t number) { return of(x, number); }
  static HWY_INLINE State join(const State& a, const State& b) {
    return {Order::of(a.best, b.best), a.sum + b.sum, Order::sign_of(a.signs, b.signs)};
  }
  static HWY_INLINE Vector<T> values(const State& state) {
    return hn::CopySign(state.best, state.signs);
  }
  static HWY_INLINE Vector<T> watch(Vector<T> seen, const State& state) { return seen + state.sum; }
  static HWY_INLINE bool trusts(Vector<T> seen) { return hn::AllFalse(Tag<T>(), hn::IsNaN(seen)); }
};

template <class T, class Order>
using QuickBests = std::conditional_t<is_real<T>, BestNumbers<T, Order>, Bests<T, Order>>;

/// Vector j of strip k starts at `first + k * apart + j * step`, and has the number `number + j`.
template <class T>
struct Strips {
  const T* first;
  std::int64_t apart;
  std::int64_t step;
  std::int64_t length;
  std::int64_t number = 0;
};

template <class Fold, int Count, class T>
HWY_INLINE void fold_strips(typename Fold::State (&states)[Count], const Strips<T>& x) {
  for (int k = 0; k < Count; ++k) states[k] = Fold::start(x.first + k * x.apart, x.number);
  std::int64_t j = 0;
  // In fours, so that only one step in four waits for the last, and rounds what came before.
#pragma GCC unroll 1
  for (; j + 4 <= x.length; j += 4) {
    const std::int64_t number = x.number + j;
    const T* at = x.first + j * x.step;
#pragma GCC unroll 4
    for (int k = 0; k < Count; ++k) {
      const T* own = at + k * x.apart;
      const auto low = Fold::join(Fold::of(own, number), Fold::of(own + x.step, number + 1));
      const auto high = Fold::join(Fold::of(own + 2 * x.step, number + 2),
                                   Fold::of(own + 3 * x.step, number + 3));
      states[k] = Fold::join(states[k], Fold::join(low, high));
    }
  }
#pragma GCC unroll 1
  for (; j < x.length; ++j) {
#pragma GCC unroll 4
    for (int k = 0; k < Count; ++k) {
      states[k] = Fold::join(states[k], Fold::of(x.first + j * x.step + k * x.apart, x.number + j));
    }
  }
}

/// Writes the values to `results`, which may be wider, or with `merges` combines them with those.
template <class Op, class Result, class V>
HWY_INLINE void put(Result* results, V values, bool merges) {
  using Lane = hn::TFromV<V>;
  constexpr std::int64_t count = hn::MaxLanes(hn::DFromV<V>());
  constexpr std::int64_t width = std::min(count, lanes<Result>);
  const hn::CappedTag<Result, width> tag;
  if constexpr (std::is_same_v<Lane, Result>) {
    hn::StoreU(merges ? Op{}(hn::LoadU(tag, results), values) : values, tag, results);
  } else {
    alignas(line_bytes) Lane narrow[count];
    hn::Store(values, hn::DFromV<V>(), narrow);
    for (std::int64_t i = 0; i < count; i += width) {
      const auto part = hn::LoadU(hn::Rebind<Lane, decltype(tag)>(), narrow + i);
      put<Op>(results + i, hn::PromoteTo(tag, part), merges);
    }
  }
}

}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
