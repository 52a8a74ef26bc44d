// Applies a functor to every element of arrays of one shape. Nothing here waits.
#pragma once

#include <type_traits>

#include "gpukit/array/allocate.hpp"
#include "gpukit/array/detail/dispatch.hpp"
#include "gpukit/array/detail/positioned.hpp"

namespace gpukit {
namespace detail {

template <class Exec, class Out, class F, class... In>
void apply(const Exec& exec, const char* label, bool stretch, const Out& out, const F& functor,
           const In&... in) {
  if constexpr (functor_fits<F, ValueOf<Out>, ValueOf<In>...>()) {
    constexpr bool takes_context = Signature<F, ValueOf<In>...>::takes_context;
    run_transform(exec, label, {.stretch = stretch, .ordered = takes_context},
                  Positioned<F, takes_context>{functor, out.size()}, out, in...);
  }
}

}  // namespace detail

/// out = f(in...) or f(KernelContext, in...), element by element. Strides and element types may
/// differ; unequal shapes throw `Error`. The output may overlap the inputs in any way.
template <ExecutionSpace Exec, ArrayLike Out, class F, ArrayLike... In>
void transform(const Exec& exec, const Out& out, const F& functor, const In&... in) {
  detail::apply(exec, "gpukit::transform", false, out, functor, in...);
}

/// The same into a new array of the functor's result type.
template <ExecutionSpace Exec, class F, ArrayLike First, ArrayLike... Rest>
  requires(!ArrayLike<F>)
auto transform(const Exec& exec, const F& functor, const First& first, const Rest&... rest) {
  using T = typename detail::NewElement<F, ValueOf<First>, ValueOf<Rest>...>::type;
  auto out = allocate<T>(exec, first.shape());
  gpukit::transform(exec, out, functor, first, rest...);
  return out;
}

}  // namespace gpukit
