// Must not compile: each line below passes a functor that does not fit its operands.
#include "gpukit/array/array.hpp"

struct TakesTwo {
  KOKKOS_FUNCTION float operator()(float x, float y) const { return x + y; }
};

struct ContextLast {
  KOKKOS_FUNCTION float operator()(float x, gpukit::KernelContext) const { return x; }
};

struct ReturnsNothing {
  KOKKOS_FUNCTION void operator()(float) const {}
};

struct NotConst {
  KOKKOS_FUNCTION float operator()(float x) { return x; }
};

void misuse(const Kokkos::DefaultExecutionSpace& exec, const gpukit::Span<float>& a) {
  gpukit::transform(exec, a, TakesTwo{}, a);
  gpukit::transform(exec, ContextLast{}, a);
  gpukit::transform(exec, ReturnsNothing{}, a);
  gpukit::broadcast(exec, a, NotConst{}, 1.0F);
  gpukit::broadcast(exec, TakesTwo{}, a, a, 1.0F);
}
