// Functors composed at compile time, so that a whole formula is one kernel.
//
// A formula is a tree of terms. Each term is evaluated with one element of every array in the whole
// formula, of which its own are the `arrays` from number `First` on.
#pragma once

#include <cstddef>
#include <utility>

#include "gpukit/array/detail/positioned.hpp"

namespace gpukit::detail {

template <int K, class X, class... Rest>
GPUKIT_FUNCTION auto pick([[maybe_unused]] const X& x, [[maybe_unused]] const Rest&... rest) {
  if constexpr (K == 0) {
    return x;
  } else {
    return pick<K - 1>(rest...);
  }
}

template <class T>
struct ArrayTerm {
  using Value = T;
  static constexpr int arrays = 1;
  static constexpr bool takes_context = false;

  template <int First, class... X>
  GPUKIT_FUNCTION T evaluate(const KernelContext&, const X&... x) const {
    return pick<First>(x...);
  }
};

template <class T>
struct ScalarTerm {
  using Value = T;
  static constexpr int arrays = 0;
  static constexpr bool takes_context = false;

  T value;

  template <int First, class... X>
  GPUKIT_FUNCTION T evaluate(const KernelContext&, const X&...) const {
    return value;
  }
};

/// One argument of a call, after `Before` arrays in the earlier ones. Device code has no tuples.
template <std::size_t Number, int Before, class Term>
struct Argument {
  Term term;

  template <int First, class... X>
  GPUKIT_FUNCTION auto argument(const KernelContext& context, const X&... x) const {
    return term.template evaluate<First + Before>(context, x...);
  }
};

template <class F, class... Arguments>
struct CallTerm : Arguments... {
  using Call = Signature<F, typename decltype(Arguments::term)::Value...>;
  using Value = typename NewElement<F, typename decltype(Arguments::term)::Value...>::type;
  static constexpr int arrays = (decltype(Arguments::term)::arrays + ... + 0);
  static constexpr bool takes_context =
      (Call::takes_context || ... || decltype(Arguments::term)::takes_context);

  F functor;

  template <int First, class... X>
  GPUKIT_FUNCTION Value evaluate([[maybe_unused]] const KernelContext& context,
                                 const X&... x) const {
    if constexpr (Call::takes_context) {
      return functor(context, Arguments::template argument<First>(context, x...)...);
    } else {
      return functor(Arguments::template argument<First>(context, x...)...);
    }
  }
};

template <class... Terms>
constexpr int arrays_before(std::size_t number) {
  int total = 0;
  std::size_t seen = 0;
  ((total += seen++ < number ? Terms::arrays : 0), ...);
  return total;
}

template <class F, class... Terms, std::size_t... K>
auto call_term(const F& functor, std::index_sequence<K...>, const Terms&... terms) {
  return CallTerm<F, Argument<K, arrays_before<Terms...>(K), Terms>...>{{terms}..., functor};
}

/// A whole formula, as kernels call it.
template <class Term>
struct Formula {
  Term functor;
  Index size;

  template <class... X>
  GPUKIT_FUNCTION auto operator()(Index position, const X&... x) const {
    return functor.template evaluate<0>(KernelContext{position, size}, x...);
  }
};

}  // namespace gpukit::detail
