// The signatures that an element functor may have, and the one way in which kernels call it.
#pragma once

#include <type_traits>

#include "gpukit/array/device_function.hpp"
#include "gpukit/array/shape.hpp"

namespace gpukit {

/// What a transform's functor may take before the elements.
struct KernelContext {
  Index index;  ///< The row-major position of this element in the output.
  Index size;   ///< The number of elements in the output.
};

namespace detail {

/// How a functor can be called on elements of types X. Elements alone win where both ways would do.
template <class F, class... X>
struct Signature {
  static constexpr bool takes_context = !std::is_invocable_v<const F&, const X&...>;
  using Call =
      std::conditional_t<takes_context, std::invoke_result<const F&, KernelContext, const X&...>,
                         std::invoke_result<const F&, const X&...>>;
};

template <class F, class... X>
using ResultOf = std::decay_t<typename Signature<F, X...>::Call::type>;

template <class F, class Out, class... X>
concept Produces = std::is_constructible_v<Out, ResultOf<F, X...>>;

/// The element type of a new output. With a wrong functor any type will do, so that
/// `functor_fits` gives the only error.
template <class F, class... X>
struct NewElement {
  using type = int;
};
template <class F, class... X>
  requires(!std::is_void_v<ResultOf<F, X...>>)
struct NewElement<F, X...> {
  using type = ResultOf<F, X...>;
};

template <class F, class Out, class... X>
constexpr bool functor_fits() {
  constexpr bool fits = Produces<F, Out, X...>;
  static_assert(fits,
                "gpukit: the functor must be const-callable as f(x...) or f(KernelContext, x...), "
                "with one element of each input, and return the output's element");
  return fits;
}

/// Gives kernels one way to call a functor, whether or not it takes the context.
template <class F, bool TakesContext>
struct Positioned {
  F functor;
  Index size;

  template <class... X>
  GPUKIT_FUNCTION auto operator()([[maybe_unused]] Index position, const X&... x) const {
    if constexpr (TakesContext) {
      return functor(KernelContext{position, size}, x...);
    } else {
      return functor(x...);
    }
  }
};

template <class T>
struct Iota {
  GPUKIT_FUNCTION T operator()(const KernelContext& context) const {
    return static_cast<T>(context.index);
  }
};

}  // namespace detail
}  // namespace gpukit
