// One description of a reduction or a scan, which every kernel path can run.
#pragma once

#include <cstdint>
#include <type_traits>

#include "gpukit/array/functors.hpp"
#include "gpukit/array/shape.hpp"

namespace gpukit {

/// The type of a sum or product: integers widen to 64 bits, and other types stay.
template <class T>
using Widened =
    std::conditional_t<!std::is_integral_v<T>, T,
                       std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>,
                                          std::int64_t, std::uint64_t>>;

namespace detail {

/// What sums and products are carried in. A `float` stops counting ones at 2^24.
template <class T>
using Accumulator = std::conditional_t<std::is_same_v<T, float>, double,
                                       std::conditional_t<std::is_same_v<T, Kokkos::complex<float>>,
                                                          Kokkos::complex<double>, Widened<T>>>;

template <class State>
struct Convert {
  template <class X>
  GPUKIT_FUNCTION State operator()(Index /*position*/, const X& x) const {
    return static_cast<State>(x);
  }
};

struct KeepState {
  template <class State>
  GPUKIT_FUNCTION State operator()(const State& state, Index /*length*/) const {
    return state;
  }
};

/// A line's result is `finish(start + lift(0, x0) + lift(1, x1) + ..., length)`, where + stands for
/// `combine`. That must be associative, and in a reduction also commutative. `start` enters exactly
/// once, so it need not be neutral.
template <class S, class Op, class Lift = Convert<S>, class Finish = KeepState>
struct Fold {
  using State = S;
  static_assert(std::is_trivially_destructible_v<State> && alignof(State) <= 64,
                "the running value of a reduction or scan must be plain data");
  static_assert(sizeof(State) <= 1024, "the running value of a reduction or scan is at most 1 KiB");

  /// Whether a scan may reorder elements as a reduction does.
  static constexpr bool known_to_commute = (std::is_arithmetic_v<State> || is_complex<State>)&&(
      std::is_same_v<Op, op::Add> || std::is_same_v<Op, op::Multiply>);

  State start;
  Op operation{};
  Lift lift{};
  Finish finish{};

  GPUKIT_FUNCTION State combine(const State& left, const State& right) const {
    return static_cast<State>(operation(left, right));
  }

  /// One step of a scan. The element is read before its prefix is written, as scans in place need.
  template <class Out, class X>
  GPUKIT_FUNCTION void advance(State& carry, Out& out, const X& x, bool exclusive) const {
    const State next = combine(carry, lift(0, x));
    if constexpr (std::is_same_v<Out, State>) {
      out = exclusive ? carry : next;
    } else {
      out = static_cast<Out>(finish(exclusive ? carry : next, 0));
    }
    carry = next;
  }
};

/// Lifts through a user's functor.
template <class State, class F>
struct Mapped {
  F map;
  template <class... X>
  GPUKIT_FUNCTION State operator()(Index /*position*/, const X&... x) const {
    return static_cast<State>(map(x...));
  }
};

template <class Predicate>
struct OneIf {
  Predicate predicate;
  template <class X>
  GPUKIT_FUNCTION Index operator()(Index /*position*/, const X& x) const {
    return predicate(x) ? 1 : 0;
  }
};

template <class State>
struct WideProduct {
  template <class X, class Y>
  GPUKIT_FUNCTION State operator()(Index /*position*/, const X& x, const Y& y) const {
    return op::Multiply{}(static_cast<State>(x), static_cast<State>(y));
  }
};

struct DivideByLength {
  template <class State>
  GPUKIT_FUNCTION auto operator()(const State& total, Index length) const {
    return total / static_cast<double>(length);
  }
};

template <class T>
struct Located {
  T value;
  Index position;
};

struct Locate {
  template <class T>
  GPUKIT_FUNCTION Located<T> operator()(Index position, const T& x) const {
    return {x, position};
  }
};

struct KeepPosition {
  template <class T>
  GPUKIT_FUNCTION Index operator()(const Located<T>& state, Index /*length*/) const {
    return state.position;
  }
};

/// NaN beats every number, and the lower position breaks a tie.
template <bool Greatest>
struct FirstExtreme {
  template <class T>
  GPUKIT_FUNCTION Located<T> operator()(const Located<T>& a, const Located<T>& b) const {
    if (Greatest ? a.value > b.value : a.value < b.value) return a;
    if (Greatest ? b.value > a.value : b.value < a.value) return b;
    if (is_nan(a.value) != is_nan(b.value)) return is_nan(a.value) ? a : b;
    return a.position < b.position ? a : b;
  }
};

template <class T, bool Greatest>
using PositionFold = Fold<Located<T>, FirstExtreme<Greatest>, Locate, KeepPosition>;

}  // namespace detail
}  // namespace gpukit
