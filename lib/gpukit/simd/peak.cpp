// Chains of multiply-adds, side by side in registers.
#include "gpukit/simd/peak.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/peak.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// More than the units times their latency, and fewer than the registers.
constexpr int chains = HWY_ARCH_X86 && lanes<float> < 16 ? 12 : 24;

template <class T>
void multiply_add_chains(T* out, const T* x, std::int64_t n, T factor, T term) {
  const Vector<T> factors = splat(factor);
  const Vector<T> terms = splat(term);
  std::int64_t i = 0;
  for (; i + chains * lanes<T> <= n; i += chains * lanes<T>) {
    Vector<T> values[chains];
#pragma GCC unroll 24
    for (int k = 0; k < chains; ++k) values[k] = load(x + i + k * lanes<T>);
    for (int step = 0; step < chain_steps; ++step) {
#pragma GCC unroll 24
      for (Vector<T>& value : values) value = hn::MulAdd(value, factors, terms);
    }
#pragma GCC unroll 24
    for (int k = 0; k < chains; ++k) hn::StoreU(values[k], Tag<T>(), out + i + k * lanes<T>);
  }
  for (; i < n; ++i) {
    T value = x[i];
    for (int step = 0; step < chain_steps; ++step) value = value * factor + term;
    out[i] = value;
  }
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void multiply_add_chains(T* out, const T* x, std::int64_t n, T factor, T term) {
  GPUKIT_DISPATCH(multiply_add_chains<T>)(out, x, n, factor, term);
}
GPUKIT_INSTANTIATE_REAL(multiply_add_chains);

}  // namespace gpukit::simd
#endif
