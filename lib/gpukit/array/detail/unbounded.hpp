// Sums and products whose running value cannot overflow or underflow.
//
// Kernels combine the totals of parts, and one can leave the range of a `double` where the result
// does not: a zero times many twos is then NaN. These states cost more, so a CPU uses them only
// after a result that is out of range. A GPU cannot look without waiting, and always uses them.
#pragma once

#include <limits>

#include "gpukit/array/detail/fold.hpp"

namespace gpukit::detail {

template <class T>
inline constexpr bool is_double =
    std::is_same_v<T, double> || std::is_same_v<T, Kokkos::complex<double>>;

/// Of a complex number, that of its larger part.
template <class T>
GPUKIT_FUNCTION auto magnitude(const T& x) {
  if constexpr (is_complex<T>) {
    return op::Max{}(magnitude(x.real()), magnitude(x.imag()));
  } else {
    return kokkos_math::fabs(x);
  }
}

/// A sum, beside the same sum at a scale where even 2^63 terms cannot overflow.
template <class T>
struct UnboundedSum {
  T total;
  T shrunk;

  GPUKIT_FUNCTION static UnboundedSum of(const T& x) { return {x, x * 0x1p-64}; }

  GPUKIT_FUNCTION UnboundedSum then(const UnboundedSum& later) const {
    return {total + later.total, shrunk + later.shrunk};
  }

  /// `finish` must be linear. It comes before the scale is undone, so that a mean is in range.
  template <class Finish>
  GPUKIT_FUNCTION T result(const Finish& finish, Index length) const {
    return finite_or(finish(total, length), finish(shrunk, length) * 0x1p64);
  }

 private:
  /// The shrunk sum has lost the tiniest terms, so it is only the second choice.
  GPUKIT_FUNCTION static T finite_or(const T& first, const T& second) {
    const auto choose = [](double a, double b) { return kokkos_math::isfinite(a) ? a : b; };
    if constexpr (is_complex<T>) {
      return {choose(first.real(), second.real()), choose(first.imag(), second.imag())};
    } else {
      return choose(first, second);
    }
  }
};

/// The number `factor` times 2^(600 `shifts`). A finite factor other than 0 lies between 2^-500
/// and 2^500, so that the product of two is a normal number.
template <class T>
struct UnboundedProduct {
  T factor;
  double shifts;  ///< A whole number, held as a real so that loops over both fields vectorise.

  GPUKIT_FUNCTION static UnboundedProduct of(const T& x, double earlier_shifts = 0) {
    const double size = magnitude(x);
    const double scale = size > 0x1p500 ? 0x1p-600 : size < 0x1p-500 ? 0x1p600 : 1;
    // From integers, icpx 2025.3's device code makes the -1 into +1.
    const double shift = size > 0x1p500 ? 1.0 : size < 0x1p-500 ? -1.0 : 0.0;
    return {x * scale, earlier_shifts + shift};
  }

  GPUKIT_FUNCTION UnboundedProduct then(const UnboundedProduct& later) const {
    return of(factor * later.factor, shifts + later.shifts);
  }

  /// Three shifts take any factor out of range.
  template <class Finish>
  GPUKIT_FUNCTION T result(const Finish& finish, Index length) const {
    T value = factor;
    for (int done = 0; done < 3 && done < magnitude(shifts); ++done) {
      value = value * (shifts > 0 ? 0x1p600 : 0x1p-600);
    }
    return finish(value, length);
  }
};

struct JoinUnbounded {
  template <class State>
  GPUKIT_FUNCTION State operator()(const State& earlier, const State& later) const {
    return earlier.then(later);
  }
};

template <class State, class Lift>
struct LiftUnbounded {
  Lift lift;
  template <class... X>
  GPUKIT_FUNCTION State operator()(Index position, const X&... x) const {
    return State::of(lift(position, x...));
  }
  /// A portable scan also scans the totals of its parts.
  GPUKIT_FUNCTION State operator()(Index /*position*/, const State& total) const { return total; }
};

template <class Finish>
struct FinishUnbounded {
  Finish finish;
  template <class State>
  GPUKIT_FUNCTION auto operator()(const State& state, Index length) const {
    return state.result(finish, length);
  }
};

template <class S, class... X>
inline constexpr bool adds_doubles =
    is_double<S> && (0 + ... + int{is_double<std::remove_const_t<X>>}) > 0;

/// Whether a part of this fold over elements `X` can leave the range. No sum of narrower elements
/// can, and a fold through a user's functor is left as it was written.
template <class Fold, class... X>
inline constexpr bool can_leave_range = false;
template <class S, class Finish, class X>
inline constexpr bool can_leave_range<Fold<S, op::Add, Convert<S>, Finish>, X> = adds_doubles<S, X>;
template <class S, class... X>
inline constexpr bool can_leave_range<Fold<S, op::Add, WideProduct<S>>, X...> =
    adds_doubles<S, X...>;
template <class S, class X>
inline constexpr bool can_leave_range<Fold<S, op::Multiply>, X> = is_double<S>;

/// False for any state that such a part may have spoilt.
template <class Op, class State>
bool is_in_range(const State& state) {
  using Limits = std::numeric_limits<decltype(magnitude(state))>;
  const auto size = magnitude(state);
  return size <= Limits::max() && (std::is_same_v<Op, op::Add> || size >= Limits::min());
}

/// The same fold on an unbounded state, if it needs one for elements `X`.
template <class... X, class S, class Op, class Lift, class Finish>
auto unbounded(const Fold<S, Op, Lift, Finish>& fold) {
  if constexpr (can_leave_range<Fold<S, Op, Lift, Finish>, X...>) {
    using State =
        std::conditional_t<std::is_same_v<Op, op::Add>, UnboundedSum<S>, UnboundedProduct<S>>;
    return Fold<State, JoinUnbounded, LiftUnbounded<State, Lift>, FinishUnbounded<Finish>>{
        State::of(fold.start), {}, {fold.lift}, {fold.finish}};
  } else {
    return fold;
  }
}

}  // namespace gpukit::detail
