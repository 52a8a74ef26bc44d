// Highway's math functions where they are valid, and the C library's elsewhere.
#include "gpukit/simd/math.hpp"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/math.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>
// Per-target headers must follow the one above.
#include <hwy/contrib/math/math-inl.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

// Each function says which arguments its vector form gets right. NaN is never among them.

template <class T>
struct Sine {
  static HWY_INLINE auto valid(Vector<T> x) { return hn::Abs(x) <= splat<T>(39000); }
  static HWY_INLINE Vector<T> vector(Vector<T> x) {
    // Highway's own handling of the sign turns -0 into 0.
    return hn::Xor(hn::Sin(Tag<T>(), hn::Abs(x)), hn::And(x, hn::SignBit(Tag<T>())));
  }
  static T scalar(T x) { return std::sin(x); }
};

template <class T>
struct Exponential {
  static constexpr T limit = sizeof(T) == 4 ? 87 : 706;
  static HWY_INLINE auto valid(Vector<T> x) { return hn::Abs(x) <= splat(limit); }
  static HWY_INLINE Vector<T> vector(Vector<T> x) { return hn::Exp(Tag<T>(), x); }
  static T scalar(T x) { return std::exp(x); }
};

template <class T>
struct Logarithm {
  using Limits = std::numeric_limits<T>;
  static HWY_INLINE auto valid(Vector<T> x) {
    return hn::And(x >= splat(Limits::min()), x <= splat(Limits::max()));
  }
  static HWY_INLINE Vector<T> vector(Vector<T> x) { return hn::Log(Tag<T>(), x); }
  static T scalar(T x) { return std::log(x); }
};

/// Only the invalid lanes go to the C library, so a result never depends on its neighbours.
template <class Function, class T>
HWY_NOINLINE void evaluate_mixed(T* values) {
  const Vector<T> x = load(values);
  const auto valid = Function::valid(x);
  const Vector<T> fast = Function::vector(hn::IfThenElse(valid, x, splat<T>(1)));
  const auto is_valid = to_array<T>(hn::IfThenElseZero(valid, splat<T>(1)));
  const auto results = to_array<T>(fast);
  for (std::int64_t lane = 0; lane < lanes<T>; ++lane) {
    values[lane] = is_valid[lane] != 0 ? results[lane] : Function::scalar(values[lane]);
  }
}

template <template <class> class Function, class T>
struct WholeRange {
  HWY_INLINE Vector<T> operator()(Vector<T> x) const {
    if (HWY_LIKELY(hn::AllTrue(Tag<T>(), Function<T>::valid(x)))) return Function<T>::vector(x);
    auto values = to_array<T>(x);
    evaluate_mixed<Function<T>>(values.data());
    return load(values.data());
  }
};

struct SquareRoot {
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return hn::Sqrt(x);
  }
};

template <class T>
void sin(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Sine, T>{}, x);
}

template <class T>
void exp(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Exponential, T>{}, x);
}

template <class T>
void log(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, WholeRange<Logarithm, T>{}, x);
}

template <class T>
void sqrt(T* out, const T* x, std::int64_t n, Store store) {
  map(out, n, store, SquareRoot{}, x);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void sin(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(sin<T>)(out, x, n, store);
}

template <class T>
void exp(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(exp<T>)(out, x, n, store);
}

template <class T>
void log(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(log<T>)(out, x, n, store);
}

template <class T>
void sqrt(T* out, const T* x, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(sqrt<T>)(out, x, n, store);
}

GPUKIT_INSTANTIATE_REAL(sin);
GPUKIT_INSTANTIATE_REAL(exp);
GPUKIT_INSTANTIATE_REAL(log);
GPUKIT_INSTANTIATE_REAL(sqrt);

}  // namespace gpukit::simd
#endif
