// What the kernels for the least and the greatest element share. Included once for each target.
#if defined(GPUKIT_SIMD_ORDERS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUKIT_SIMD_ORDERS_HPP
#undef GPUKIT_SIMD_ORDERS_HPP
#else
#define GPUKIT_SIMD_ORDERS_HPP
#endif

#include <cmath>

#include "gpukit/simd/detail/vectors.hpp"
#include "gpukit/simd/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {

struct Least {
  template <class V>
  static HWY_INLINE V of(V a, V b) {
    return hn::Min(a, b);
  }
  template <class T>
  static HWY_INLINE T of_lanes(Vector<T> vector) {
    return hn::GetLane(hn::MinOfLanes(Tag<T>(), vector));
  }
  template <class T>
  static bool beats(T a, T b) {
    return a < b;
  }
  /// The least is negative if any element is.
  template <class V>
  static HWY_INLINE V sign_of(V a, V b) {
    return hn::Or(a, b);
  }
};

struct Greatest {
  template <class V>
  static HWY_INLINE V of(V a, V b) {
    return hn::Max(a, b);
  }
  template <class T>
  static HWY_INLINE T of_lanes(Vector<T> vector) {
    return hn::GetLane(hn::MaxOfLanes(Tag<T>(), vector));
  }
  template <class T>
  static bool beats(T a, T b) {
    return a > b;
  }
  /// The greatest is negative only if all elements are.
  template <class V>
  static HWY_INLINE V sign_of(V a, V b) {
    return hn::And(a, b);
  }
};

template <class T>
HWY_INLINE auto nan_lanes([[maybe_unused]] Vector<T> vector) {
  if constexpr (is_real<T>) {
    return hn::IsNaN(vector);
  } else {
    return hn::FirstN(Tag<T>(), 0);
  }
}

/// The first element that equals `wanted`, where NaN equals NaN; or `n`.
template <class T>
HWY_INLINE std::int64_t find_first(const T* x, std::int64_t n, T wanted) {
  const bool wants_nan = std::isnan(wanted);
  std::int64_t i = 0;
  for (; i + lanes<T> <= n; i += lanes<T>) {
    const Vector<T> vector = load(x + i);
    const auto found = wants_nan ? nan_lanes<T>(vector) : vector == splat(wanted);
    if (!hn::AllFalse(Tag<T>(), found)) return i + hn::FindFirstTrue(Tag<T>(), found);
  }
  while (i < n && !(wants_nan ? std::isnan(x[i]) : x[i] == wanted)) ++i;
  return i;
}

/// Vector minima and maxima lose NaN. A sum keeps it, for one operation on otherwise idle units.
/// Infinities of both signs give NaN too, so this is only a reason to look. They also give
/// either of two zeros, which the sign bits settle.
template <class T>
struct Extremes {
  Vector<T> best;
  Vector<T> sum;
  Vector<T> signs;
};

}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
