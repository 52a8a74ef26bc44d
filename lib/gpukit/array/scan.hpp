// Prefix scans, into an array of the input's shape or a new one. Nothing here waits.
#pragma once

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/detail/dispatch.hpp"
#include "gpukit/array/detail/fold.hpp"

namespace gpukit {

struct ScanOptions {
  int dim = all_dims;
  /// Whether a prefix stops before its own element, so that the first is the start value.
  bool exclusive = false;
};

namespace detail {

template <class State, class Exec, class Out, class A, class Op>
void scan_as(const Exec& exec, const char* label, const Out& out, const A& a, const Op& op,
             const State& start, ScanOptions options) {
  Operand operands[] = {output(out), input(a)};
  run_scan(exec, label, operands, options.dim, options.exclusive, Fold<State, Op>{start, op},
           SlotsFor<ValueOf<Out>, ValueOf<A>>{});
}

/// Adding -0 changes nothing, whereas +0 would turn a sum of -0 into +0. An exclusive scan writes
/// its start, and so takes the usual zero.
template <class T>
T default_start_of_sum(ScanOptions options) {
  if constexpr (std::is_floating_point_v<T> || is_complex<T>) {
    if (!options.exclusive) return -T{};
  }
  return T{};
}

}  // namespace detail

/// Runs in the output's element type, whatever the type of the literal `start`. `combine` must be
/// associative, and need not commute.
template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A, class Combine>
void scan(const Exec& exec, const Out& out, const A& a, const Combine& combine,
          const ValueOf<Out>& start, ScanOptions options = {}) {
  detail::scan_as(exec, "gpukit::scan", out, a, combine, start, options);
}

template <ExecutionSpace Exec, ArrayLike A, class Combine>
  requires(!ArrayLike<Combine>)
Array<ValueOf<A>, Exec> scan(const Exec& exec, const A& a, const Combine& combine,
                             const ValueOf<A>& start, ScanOptions options = {}) {
  auto out = allocate<ValueOf<A>>(exec, a.shape());
  gpukit::scan(exec, out, a, combine, start, options);
  return out;
}

/// Carried as `sum` is, and a new array has its type.
template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A>
void cumsum(const Exec& exec, const Out& out, const A& a, ScanOptions options,
            const ValueOf<Out>& start) {
  using State = detail::Accumulator<ValueOf<Out>>;
  detail::scan_as<State>(exec, "gpukit::cumsum", out, a, op::Add{}, start, options);
}

template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A>
void cumsum(const Exec& exec, const Out& out, const A& a, ScanOptions options = {}) {
  gpukit::cumsum(exec, out, a, options, detail::default_start_of_sum<ValueOf<Out>>(options));
}

template <ExecutionSpace Exec, ArrayLike A>
auto cumsum(const Exec& exec, const A& a, ScanOptions options, const Widened<ValueOf<A>>& start) {
  auto out = allocate<Widened<ValueOf<A>>>(exec, a.shape());
  gpukit::cumsum(exec, out, a, options, start);
  return out;
}

template <ExecutionSpace Exec, ArrayLike A>
auto cumsum(const Exec& exec, const A& a, ScanOptions options = {}) {
  return gpukit::cumsum(exec, a, options,
                        detail::default_start_of_sum<Widened<ValueOf<A>>>(options));
}

template <ExecutionSpace Exec, ArrayLike Out, ArrayLike A>
void cumprod(const Exec& exec, const Out& out, const A& a, ScanOptions options = {},
             const ValueOf<Out>& start = ValueOf<Out>(1)) {
  using State = detail::Accumulator<ValueOf<Out>>;
  detail::scan_as<State>(exec, "gpukit::cumprod", out, a, op::Multiply{}, start, options);
}

template <ExecutionSpace Exec, ArrayLike A>
auto cumprod(const Exec& exec, const A& a, ScanOptions options = {},
             const Widened<ValueOf<A>>& start = Widened<ValueOf<A>>(1)) {
  auto out = allocate<Widened<ValueOf<A>>>(exec, a.shape());
  gpukit::cumprod(exec, out, a, options, start);
  return out;
}

}  // namespace gpukit
