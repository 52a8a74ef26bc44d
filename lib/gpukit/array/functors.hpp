// Common functors. Any functor works in their place, but these have hand-vectorised host kernels.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/device_function.hpp"

namespace gpukit {
namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;

template <class T>
GPUKIT_FUNCTION bool is_nan([[maybe_unused]] const T& x) {
  if constexpr (std::is_floating_point_v<T>) {
    return kokkos_math::isnan(x);
  } else {
    return false;
  }
}

/// An integer as the unsigned type in which arithmetic of result type `R` wraps; else unchanged.
template <class R, class T>
GPUKIT_FUNCTION auto wrapping(const T& x) {
  using As =
      std::conditional_t<std::is_integral_v<R>, std::make_unsigned<R>, std::type_identity<T>>;
  return static_cast<typename As::type>(x);
}

/// The greater or the lesser. NaN wins, and -0 is below +0, so the order of the two never matters.
template <bool Greatest, class T>
GPUKIT_FUNCTION T extreme_of(const T& x, const T& y) {
  T best = (Greatest ? x < y : y < x) ? y : x;
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    // A greatest is negative only if both are, and a least if either is. This needs no branch.
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    Bits bits;
    Bits other;
    // Not std::memcpy, which HIP has only for the host.
    memcpy(&bits, &best, sizeof(T));
    memcpy(&other, &y, sizeof(T));
    bits = Greatest ? bits & (other | ~sign) : bits | (other & sign);
    memcpy(&best, &bits, sizeof(T));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (x == y && std::signbit(y) != Greatest) return y;
  }
  return is_nan(y) ? y : best;
}

}  // namespace detail

/// Types convert as in C++, but signed integers wrap instead of overflowing.
namespace op {

struct Add {
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
    using R = decltype(x + y);
    return static_cast<R>(detail::wrapping<R>(x) + detail::wrapping<R>(y));
  }
};

struct Subtract {
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
    using R = decltype(x - y);
    return static_cast<R>(detail::wrapping<R>(x) - detail::wrapping<R>(y));
  }
};

struct Multiply {
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
    using R = decltype(x * y);
    return static_cast<R>(detail::wrapping<R>(x) * detail::wrapping<R>(y));
  }
};

/// Integers round towards zero. Where C++ would trap, x / 0 is 0 and the lowest / -1 wraps.
struct Divide {
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
    using R = decltype(x / y);
    if constexpr (std::is_integral_v<R>) {
      if (static_cast<R>(y) == 0) return R{0};
      if (std::is_signed_v<R> && static_cast<R>(y) == static_cast<R>(-1)) {
        return static_cast<R>(-detail::wrapping<R>(x));
      }
    }
    return x / y;
  }
};

struct Negate {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    using R = decltype(-x);
    return static_cast<R>(-detail::wrapping<R>(x));
  }
};

struct Square {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return Multiply{}(x, x);
  }
};

/// Takes no input.
template <class T>
struct Constant {
  T value;
  GPUKIT_FUNCTION T operator()() const { return value; }
};

/// alpha x
template <class T>
struct Scale {
  T alpha;
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return Multiply{}(alpha, x);
  }
};

/// x + value
template <class T>
struct Offset {
  T value;
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return Add{}(x, value);
  }
};

/// x + alpha y
template <class T>
struct Triad {
  T alpha;
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
    return Add{}(x, Multiply{}(alpha, y));
  }
};

/// x + y z
struct Fma {
  template <class X, class Y, class Z>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y, const Z& z) const {
    return Add{}(x, Multiply{}(y, z));
  }
};

struct Sin {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return kokkos_math::sin(x);
  }
};

struct Exp {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return kokkos_math::exp(x);
  }
};

struct Log {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return kokkos_math::log(x);
  }
};

struct Sqrt {
  template <class X>
  GPUKIT_FUNCTION auto operator()(const X& x) const {
    return kokkos_math::sqrt(x);
  }
};

/// NaN if either is, and -0 of the two zeros.
struct Min {
  template <class T>
  GPUKIT_FUNCTION T operator()(const T& x, const T& y) const {
    return detail::extreme_of<false>(x, y);
  }
};

/// NaN if either is, and +0 of the two zeros.
struct Max {
  template <class T>
  GPUKIT_FUNCTION T operator()(const T& x, const T& y) const {
    return detail::extreme_of<true>(x, y);
  }
};

/// x > threshold. Complex numbers compare by their real parts.
template <class T>
struct Greater {
  T threshold{};
  template <class X>
  GPUKIT_FUNCTION bool operator()(const X& x) const {
    if constexpr (detail::is_complex<X>) {
      return x.real() > X(threshold).real();
    } else {
      return x > threshold;
    }
  }
};

}  // namespace op
}  // namespace gpukit
