// Common functors. Any functor works in their place, but these have hand-vectorised host kernels.
#pragma once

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

struct Divide {
  template <class X, class Y>
  GPUKIT_FUNCTION auto operator()(const X& x, const Y& y) const {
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

/// NaN if either is.
struct Min {
  template <class T>
  GPUKIT_FUNCTION T operator()(const T& x, const T& y) const {
    return y < x || detail::is_nan(y) ? y : x;
  }
};

/// NaN if either is.
struct Max {
  template <class T>
  GPUKIT_FUNCTION T operator()(const T& x, const T& y) const {
    return x < y || detail::is_nan(y) ? y : x;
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
