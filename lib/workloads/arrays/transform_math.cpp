// transform.*: math functions.
#include <cmath>

#include "workloads/arrays/transform.hpp"

namespace gpukit::workloads {
namespace {

// The limits in ULP are OpenCL's, plus one for the rounding of the expected value. `largest` bounds
// the ordinary arguments.

struct Sine {
  using Tuned = op::Sin;
  static constexpr double largest = 10;
  static constexpr bool takes_negatives = true;

  template <class T>
  static reference::Formula formula() {
    return reference::within_ulp<T, 1>(5, [](auto x) { return std::sin(x); });
  }
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const {
    out = kokkos_math::sin(x);
  }
};

struct Exponential {
  using Tuned = op::Exp;
  static constexpr double largest = 20;
  static constexpr bool takes_negatives = true;

  template <class T>
  static reference::Formula formula() {
    return reference::within_ulp<T, 1>(4, [](auto x) { return std::exp(x); });
  }
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const {
    out = kokkos_math::exp(x);
  }
};

struct Logarithm {
  using Tuned = op::Log;
  static constexpr double largest = 10;
  static constexpr bool takes_negatives = false;

  template <class T>
  static reference::Formula formula() {
    return reference::within_ulp<T, 1>(4, [](auto x) { return std::log(x); });
  }
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const {
    out = kokkos_math::log(x);
  }
};

struct SquareRoot {
  using Tuned = op::Sqrt;
  static constexpr double largest = 10;
  static constexpr bool takes_negatives = false;

  template <class T>
  static reference::Formula formula() {
    return reference::exactly<T, 1>([](auto x) { return std::sqrt(x); });
  }
  template <class T>
  KOKKOS_INLINE_FUNCTION void operator()(Index, T& out, T x) const {
    out = kokkos_math::sqrt(x);
  }
};

template <class Function>
struct MathFunction {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    reference::Pattern arguments = inputs_of(bench.declaration(), 1);
    if (arguments.spread == reference::Pattern::Spread::even) arguments.high = Function::largest;
    // Special values still bring their own negatives.
    if (!Function::takes_negatives) arguments.positive_share = 1;
    bench.expect(reference::elementwise(Function::template formula<T>(), arguments));
    transform_both_ways(bench, Function{}, typename Function::Tuned{}, bench.in());
  }
};

/// A C library's functions branch on their argument, so these are not `repeatable`.
WorkloadInfo math_info(const char* name, const char* description) {
  WorkloadInfo info = transformation(name, description);
  info.revision = 2;
  return info;
}

const Register<MathFunction<Sine>, Reals> transform_sin(math_info("transform.sin", "out = sin x"));
const Register<MathFunction<Exponential>, Reals> transform_exp(math_info("transform.exp",
                                                                         "out = exp x"));
const Register<MathFunction<Logarithm>, Reals> transform_log(math_info("transform.log",
                                                                       "out = log x"));
const Register<MathFunction<SquareRoot>, Reals> transform_sqrt(math_info("transform.sqrt",
                                                                         "out = sqrt x"));

}  // namespace
}  // namespace gpukit::workloads
