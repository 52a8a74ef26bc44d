// Element-wise arithmetic on vectors.
#include "gpukit/simd/elementwise.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/elementwise.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

template <class T>
struct Counter : Generated<Counter<T>> {
  std::int64_t start;

  HWY_INLINE Vector<T> operator()(std::int64_t i) const {
    if constexpr (std::is_integral_v<T>) {
      return hn::Iota(Tag<T>(), 0) + splat(static_cast<T>(static_cast<T>(start) + i));
    } else {
      const hn::Rebind<std::int32_t, Tag<T>> narrow;
      const auto values =
          hn::Iota(narrow, 0) + hn::Set(narrow, static_cast<std::int32_t>(start + i));
      if constexpr (sizeof(T) == 4) {
        return hn::ConvertTo(Tag<T>(), values);
      } else {
        return hn::PromoteTo(Tag<T>(), values);
      }
    }
  }
};

template <class T>
void iota(T* out, std::int64_t n, std::int64_t first, Store store) {
  if constexpr (std::is_floating_point_v<T>) {
    // Most targets convert only 32-bit integers to reals.
    using Limits = std::numeric_limits<std::int32_t>;
    if (first < Limits::min() || first > Limits::max() - n - lanes<T>) {
      for (std::int64_t i = 0; i < n; ++i) out[i] = static_cast<T>(first + i);
      return;
    }
  }
  write(out, n, store, Counter<T>{{}, first});
}

/// With one load for each store, Ice Lake is faster in halves of an AVX-512 vector than in whole
/// ones.
constexpr std::size_t unary_bytes = 32;

/// `Op`, with a constant as its second operand.
template <class Op, class T>
struct WithConstant {
  T constant;
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return Op{}(x, hn::Set(hn::DFromV<V>(), constant));
  }
};

template <class T>
struct Triad {
  T alpha;
  HWY_INLINE Vector<T> operator()(Vector<T> x, Vector<T> y) const {
    return multiply_add(splat(alpha), y, x);
  }
};

struct Squared {
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return x * x;
  }
};

struct PlusProduct {
  template <class V>
  HWY_INLINE V operator()(V x, V y, V z) const {
    return multiply_add(y, z, x);
  }
};

template <class T>
void scale(T* out, const T* x, std::int64_t n, T alpha, Store store) {
  map<unary_bytes>(out, n, store, WithConstant<Times, T>{alpha}, x);
}

template <class T>
void offset(T* out, const T* x, std::int64_t n, T value, Store store) {
  map<unary_bytes>(out, n, store, WithConstant<Plus, T>{value}, x);
}

template <class T>
void add(T* out, const T* x, const T* y, std::int64_t n, Store store) {
  map(out, n, store, Plus{}, x, y);
}

template <class T>
void multiply(T* out, const T* x, const T* y, std::int64_t n, Store store) {
  if (x == y) return map<unary_bytes>(out, n, store, Squared{}, x);
  map(out, n, store, Times{}, x, y);
}

template <class T>
void triad(T* out, const T* x, const T* y, std::int64_t n, T alpha, Store store) {
  map(out, n, store, Triad<T>{alpha}, x, y);
}

template <class T>
void fma(T* out, const T* x, const T* y, const T* z, std::int64_t n, Store store) {
  map(out, n, store, PlusProduct{}, x, y, z);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

using detail::wrapping;
using detail::Wrapping;

template <class T>
void iota(T* out, std::int64_t n, std::int64_t first, Store store) {
  GPUKIT_DISPATCH(iota<Wrapping<T>>)(wrapping(out), n, first, store);
}

template <class T>
void scale(T* out, const T* x, std::int64_t n, T alpha, Store store) {
  GPUKIT_DISPATCH(scale<Wrapping<T>>)(wrapping(out), wrapping(x), n, alpha, store);
}

template <class T>
void offset(T* out, const T* x, std::int64_t n, T value, Store store) {
  GPUKIT_DISPATCH(offset<Wrapping<T>>)(wrapping(out), wrapping(x), n, value, store);
}

template <class T>
void add(T* out, const T* x, const T* y, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(add<Wrapping<T>>)(wrapping(out), wrapping(x), wrapping(y), n, store);
}

template <class T>
void multiply(T* out, const T* x, const T* y, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(multiply<Wrapping<T>>)(wrapping(out), wrapping(x), wrapping(y), n, store);
}

template <class T>
void triad(T* out, const T* x, const T* y, std::int64_t n, T alpha, Store store) {
  GPUKIT_DISPATCH(triad<Wrapping<T>>)(wrapping(out), wrapping(x), wrapping(y), n, alpha, store);
}

template <class T>
void fma(T* out, const T* x, const T* y, const T* z, std::int64_t n, Store store) {
  GPUKIT_DISPATCH(fma<Wrapping<T>>)(wrapping(out), wrapping(x), wrapping(y), wrapping(z), n, store);
}

GPUKIT_INSTANTIATE_ARITHMETIC(iota);
GPUKIT_INSTANTIATE_ARITHMETIC(scale);
GPUKIT_INSTANTIATE_ARITHMETIC(offset);
GPUKIT_INSTANTIATE_SUMMABLE(add);
GPUKIT_INSTANTIATE_ARITHMETIC(multiply);
GPUKIT_INSTANTIATE_ARITHMETIC(triad);
GPUKIT_INSTANTIATE_ARITHMETIC(fma);

}  // namespace gpukit::simd
#endif
