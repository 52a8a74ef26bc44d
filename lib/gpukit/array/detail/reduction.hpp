// The three forms that every reduction takes: to the host, into a new array, and into an old one.
#pragma once

#include <limits>

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/detail/dispatch.hpp"
#include "gpukit/array/detail/fold.hpp"

namespace gpukit::detail {

/// The output of a whole reduction. Unlike a span, it has no mapping of its own to fill in.
template <class T, class Exec>
struct OneResult {
  using element_type = T;
  using value_type = T;
  T* place;

  T* data() const { return place; }
  Memory memory() const { return memory_on<Exec>(MemoryKind::pinned); }
  const Mapping& mapping() const {
    static constexpr Mapping one{.rank = 0, .size = 1};
    return one;
  }
};

template <class Result, class Fold>
struct Reduction {
  const char* label;
  Fold fold;
  bool needs_elements = false;

  template <class Exec, class Out, class... In>
  void into(const Exec& exec, const Out& out, int dim, const In&... in) const {
    run_reduction(exec, label, dim, needs_elements, fold, out, in...);
  }

  template <class Exec, class First, class... Rest>
  Array<Result, Exec> along(const Exec& exec, int dim, const First& first,
                            const Rest&... rest) const {
    auto out = allocate<Result>(exec, reduced_shape(label, first.mapping(), dim));
    into(exec, out, dim, first, rest...);
    return out;
  }

  template <class Exec, class... In>
  Result whole(const Exec& exec, const In&... in) const {
    alignas(Result) char local[sizeof(Result)];
    auto* result = reinterpret_cast<Result*>(local);
    // A GPU writes straight into host memory, which saves a copy after the kernel.
    if constexpr (!is_host_backend<Exec>) result = workspace<Result>(exec, 1, MemoryKind::pinned);
    run_reduction(exec, label, all_dims, needs_elements, fold, OneResult<Result, Exec>{result},
                  in...);
    if constexpr (!is_host_backend<Exec>) exec.fence();
    return *result;
  }
};

/// A value that no element can beat.
template <class T, bool Greatest>
constexpr T worst_value() {
  using Limits = std::numeric_limits<T>;
  static_assert(Limits::is_specialized, "extremes need elements that have an order");
  if constexpr (Limits::has_infinity) {
    return Greatest ? -Limits::infinity() : Limits::infinity();
  } else {
    return Greatest ? Limits::lowest() : Limits::max();
  }
}

// Each named reduction of one input, for elements of type T.

struct Sum {
  template <class T>
  static Reduction<Widened<T>, Fold<Accumulator<T>, op::Add>> of() {
    return {"gpukit::sum", {Accumulator<T>{}}};
  }
};

struct Product {
  template <class T>
  static Reduction<Widened<T>, Fold<Accumulator<T>, op::Multiply>> of() {
    return {"gpukit::prod", {Accumulator<T>(1)}};
  }
};

struct Mean {
  template <class T>
  static auto of() {
    // A total of 64-bit integers could wrap, though their mean is in range.
    constexpr bool integral = std::is_integral_v<T>;
    using State = std::conditional_t<integral && sizeof(T) == 8, double, Accumulator<T>>;
    return Reduction<std::conditional_t<integral, double, T>,
                     Fold<State, op::Add, Convert<State>, DivideByLength>>{
        "gpukit::mean", {State{}}, true};
  }
};

template <bool Greatest>
struct Extreme {
  template <class T>
  static Reduction<T, Fold<T, std::conditional_t<Greatest, op::Max, op::Min>>> of() {
    return {Greatest ? "gpukit::maximum" : "gpukit::minimum", {worst_value<T, Greatest>()}, true};
  }
};

template <bool Greatest>
struct ExtremePosition {
  template <class T>
  static Reduction<Index, PositionFold<T, Greatest>> of() {
    const Located<T> loser{worst_value<T, Greatest>(), std::numeric_limits<Index>::max()};
    return {Greatest ? "gpukit::argmax" : "gpukit::argmin", {loser}, true};
  }
};

template <class Kind, class Exec, ArrayLike A>
auto reduce_as(const Exec& exec, const A& a) {
  return Kind::template of<ValueOf<A>>().whole(exec, a);
}

template <class Kind, class Exec, ArrayLike A>
auto reduce_as(const Exec& exec, const A& a, int dim) {
  return Kind::template of<ValueOf<A>>().along(exec, dim, a);
}

template <class Kind, class Exec, ArrayLike Out, ArrayLike A>
void reduce_as(const Exec& exec, const Out& out, const A& a, int dim) {
  Kind::template of<ValueOf<A>>().into(exec, out, dim, a);
}

template <class X, class Y>
auto dot_reduction() {
  using T = std::conditional_t<std::is_same_v<X, Y>, X, decltype(X{} * Y{})>;
  using State = Accumulator<T>;
  return Reduction<Widened<T>, Fold<State, op::Add, WideProduct<State>>>{"gpukit::dot", {State{}}};
}

template <class Predicate>
Reduction<Index, Fold<Index, op::Add, OneIf<Predicate>>> count_reduction(const Predicate& test) {
  return {"gpukit::count", {0, {}, {test}}};
}

template <class Map, class Op, class T>
Reduction<T, Fold<T, Op, Mapped<T, Map>>> map_reduction(const Map& map, const Op& op,
                                                        const T& start) {
  return {"gpukit::map_reduce", {start, op, {map}}};
}

}  // namespace gpukit::detail
