// Expects each output element to be a formula of the inputs at the same position.
#pragma once

#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>

#include "gpukit/reference/expectation.hpp"

namespace gpukit::reference {

/// Computes `n` values of the element type, for the indices from `first`.
using BlockFunction =
    std::function<void(const void* const* inputs, std::int64_t first, std::int64_t n, void* out)>;

struct Formula {
  DType dtype = DType::f32;
  std::size_t inputs = 0;
  BlockFunction value = {};
  double ulp = 0;            ///< 0 asks for the same bits.
  BlockFunction scale = {};  ///< The magnitude whose ULP is meant, if not the value's own.
};

namespace detail {

/// Integers widen to 64 bits that wrap, and reals to `Real`.
template <class T, class Real>
using Widened = std::conditional_t<std::is_integral_v<T>, std::uint64_t,
                                   std::conditional_t<std::is_floating_point_v<T>, Real, T>>;

template <class T, class Wide, class F, std::size_t... K>
BlockFunction over_block(F f, std::index_sequence<K...>) {
  return [f]([[maybe_unused]] const void* const* inputs, std::int64_t first, std::int64_t n,
             void* out) {
    for (std::int64_t i = 0; i < n; ++i) {
      T& result = static_cast<T*>(out)[i];
      if constexpr (std::is_invocable_v<F, std::int64_t, decltype((void)K, Wide{})...>) {
        result = static_cast<T>(f(first + i, Wide(static_cast<const T*>(inputs[K])[i])...));
      } else {
        result = static_cast<T>(f(Wide(static_cast<const T*>(inputs[K])[i])...));
      }
    }
  };
}

template <class T, std::size_t Inputs, class F>
BlockFunction in_wider_type(F f) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  return over_block<T, Wide>(f, std::make_index_sequence<Inputs>{});
}

}  // namespace detail

/// For integers, copies, and single IEEE operations. `f` takes one value for each of the `Inputs`,
/// and optionally the element's index before them. A `double` is not widened here: one operation
/// already gives the correctly rounded result, which rounding twice would spoil.
template <class T, std::size_t Inputs, class F>
Formula exactly(F f) {
  using Host = HostType<T>;
  using Wide = detail::Widened<Host, double>;
  return {dtype_of<T>(), Inputs,
          detail::over_block<Host, Wide>(f, std::make_index_sequence<Inputs>{})};
}

/// `f` is evaluated in a wider type. Integers are still exact.
template <class T, std::size_t Inputs, class F>
Formula within_ulp([[maybe_unused]] double ulp, F f) {
  if constexpr (std::is_integral_v<T>) {
    return exactly<T, Inputs>(f);
  } else {
    static_assert(std::is_floating_point_v<T>, "a limit in ULP needs a real element type");
    return {dtype_of<T>(), Inputs, detail::in_wider_type<T, Inputs>(f), ulp};
  }
}

/// For formulas that can cancel: the limit is in ULP of `scale`, such as |x| + |a y| for x + a y.
template <class T, std::size_t Inputs, class F, class Scale>
Formula within_ulp(double ulp, F f, [[maybe_unused]] Scale scale) {
  Formula formula = within_ulp<T, Inputs>(ulp, f);
  if constexpr (!std::is_integral_v<T>) formula.scale = detail::in_wider_type<T, Inputs>(scale);
  return formula;
}

/// An input's extents of 1 stretch to the output's.
Validation check_elementwise(const Formula& formula, const Evidence& evidence);
Expectation elementwise(const Formula& formula, const Pattern& inputs);

/// The output is the one input, a matrix, with its rows and columns exchanged.
Expectation transposed(DType dtype);

}  // namespace gpukit::reference
