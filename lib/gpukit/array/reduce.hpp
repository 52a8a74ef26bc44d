// Reductions, over everything or along one dimension. Each has three forms:
//
//   sum(exec, a)            waits, and returns the value
//   sum(exec, a, dim)       returns a new array without that dimension, and does not wait
//   sum(exec, out, a, dim)  writes `out`, which drops the dimension or keeps it as 1, and does not
//                           wait; with `all_dims`, `out` is one element
#pragma once

#include "gpukit/array/detail/reduction.hpp"

namespace gpukit {

/// Of type `Widened`. Floats are added in short runs, and those in `double`; integers wrap. No
/// elements give 0.
template <ExecutionSpace Exec, class... Args>
auto sum(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::Sum>(exec, args...);
}

/// As `sum`; no elements give 1.
template <ExecutionSpace Exec, class... Args>
auto prod(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::Product>(exec, args...);
}

/// `double` for integers. This and the next four throw `Error` for no elements.
template <ExecutionSpace Exec, class... Args>
auto mean(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::Mean>(exec, args...);
}

/// NaN if any element is. -0 is below +0.
template <ExecutionSpace Exec, class... Args>
auto minimum(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::Extreme<false>>(exec, args...);
}

template <ExecutionSpace Exec, class... Args>
auto maximum(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::Extreme<true>>(exec, args...);
}

/// The position of the first NaN, or else of the first extreme: row-major, or along the dimension.
/// The two zeros tie.
template <ExecutionSpace Exec, class... Args>
auto argmin(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::ExtremePosition<false>>(exec, args...);
}

template <ExecutionSpace Exec, class... Args>
auto argmax(const Exec& exec, const Args&... args) {
  return detail::reduce_as<detail::ExtremePosition<true>>(exec, args...);
}

/// The sum of x y, with neither conjugated. The shapes must be equal.
template <ExecutionSpace Exec, ArrayLike X, ArrayLike Y>
auto dot(const Exec& exec, const X& x, const Y& y) {
  return detail::dot_reduction<ValueOf<X>, ValueOf<Y>>().whole(exec, x, y);
}

template <ExecutionSpace Exec, ArrayLike X, ArrayLike Y>
auto dot(const Exec& exec, const X& x, const Y& y, int dim) {
  return detail::dot_reduction<ValueOf<X>, ValueOf<Y>>().along(exec, dim, x, y);
}

template <ExecutionSpace Exec, ArrayLike Out, ArrayLike X, ArrayLike Y>
void dot(const Exec& exec, const Out& out, const X& x, const Y& y, int dim) {
  detail::dot_reduction<ValueOf<X>, ValueOf<Y>>().into(exec, out, dim, x, y);
}

/// How many elements satisfy the predicate.
template <ExecutionSpace Exec, ArrayLike A, class Predicate>
Index count(const Exec& exec, const A& a, const Predicate& predicate) {
  return detail::count_reduction(predicate).whole(exec, a);
}

template <ExecutionSpace Exec, ArrayLike A, class Predicate>
Array<Index, Exec> count(const Exec& exec, const A& a, const Predicate& predicate, int dim) {
  return detail::count_reduction(predicate).along(exec, dim, a);
}

template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A, class Predicate>
void count(const Exec& exec, const Out& out, const A& a, const Predicate& predicate, int dim) {
  detail::count_reduction(predicate).into(exec, out, dim, a);
}

/// Combines `start`, once, and `map` of each element, in the type of `start`. `combine` must be
/// associative and commutative.
template <ExecutionSpace Exec, ArrayLike A, class Map, class Combine, class T>
T map_reduce(const Exec& exec, const A& a, const Map& map, const Combine& combine, const T& start) {
  return detail::map_reduction(map, combine, start).whole(exec, a);
}

template <ExecutionSpace Exec, ArrayLike A, class Map, class Combine, class T>
Array<T, Exec> map_reduce(const Exec& exec, const A& a, const Map& map, const Combine& combine,
                          const T& start, int dim) {
  return detail::map_reduction(map, combine, start).along(exec, dim, a);
}

template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A, class Map, class Combine, class T>
void map_reduce(const Exec& exec, const Out& out, const A& a, const Map& map,
                const Combine& combine, const T& start, int dim) {
  detail::map_reduction(map, combine, start).into(exec, out, dim, a);
}

}  // namespace gpukit
