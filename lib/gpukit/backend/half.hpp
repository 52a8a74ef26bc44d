// The 16-bit reals, as storage that computes in `float`. They are the same on every backend,
// whereas Kokkos's `half_t` is a `float` in a build for the CPU.
#pragma once

#include <cstdint>
#include <cstring>

#include "gpukit/array/compat.hpp"
#include "gpukit/reference/scalars.hpp"

namespace gpukit {

/// An IEEE format with `FractionBits` after the point. It rounds to the nearest, ties to even.
template <int FractionBits>
class ShortReal {
 public:
  ShortReal() = default;

  KOKKOS_INLINE_FUNCTION ShortReal(float value) {
    const auto wide = reinterpreted<std::uint32_t>(value);
    const std::uint32_t size = wide & 0x7fffffffU;
    std::uint32_t narrow = infinity;
    if (size > 0x7f800000U) {
      narrow |= 1U << (FractionBits - 1);
    } else if (rebias > 0 && size < rebias + (1U << 23)) {
      // Adding this leaves the subnormal, rounded, in the low bits.
      narrow = reinterpreted<std::uint32_t>(reinterpreted<float>(size) + subnormal_base()) -
               reinterpreted<std::uint32_t>(subnormal_base());
    } else if (size - rebias < infinity << dropped) {
      narrow = (size - rebias + (1U << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    }
    bits_ = static_cast<std::uint16_t>((wide >> 16 & 0x8000U) | narrow);
  }

  KOKKOS_INLINE_FUNCTION operator float() const {
    const std::uint32_t size = bits_ & 0x7fffU;
    std::uint32_t wide = (size << dropped) + rebias;
    if (size >= infinity) {
      wide = size << dropped | 0x7f800000U;
    } else if (rebias > 0 && size < 1U << FractionBits) {
      const std::uint32_t shifted = reinterpreted<std::uint32_t>(subnormal_base()) + size;
      wide = reinterpreted<std::uint32_t>(reinterpreted<float>(shifted) - subnormal_base());
    }
    return reinterpreted<float>((bits_ & 0x8000U) << 16 | wide);
  }

  KOKKOS_INLINE_FUNCTION ShortReal& operator+=(float x) { return *this = *this + x; }
  KOKKOS_INLINE_FUNCTION ShortReal& operator-=(float x) { return *this = *this - x; }
  KOKKOS_INLINE_FUNCTION ShortReal& operator*=(float x) { return *this = *this * x; }
  KOKKOS_INLINE_FUNCTION ShortReal& operator/=(float x) { return *this = *this / x; }

 private:
  static constexpr int dropped = 23 - FractionBits;
  static constexpr std::uint32_t infinity = 0x8000U - (1U << FractionBits);

  /// How much larger the exponent's bias is in a `float`, in place.
  static constexpr std::uint32_t rebias = (128U - (1U << (14 - FractionBits))) << 23;

  template <class To, class From>
  KOKKOS_INLINE_FUNCTION static To reinterpreted(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
  }

  /// The `float` whose last bit is worth the smallest subnormal.
  KOKKOS_INLINE_FUNCTION static float subnormal_base() {
    return reinterpreted<float>(rebias + (std::uint32_t{dropped + 1} << 23));
  }

  std::uint16_t bits_;
};

using Half = ShortReal<10>;
using BFloat16 = ShortReal<7>;

namespace reference {

template <int FractionBits>
struct NumberType<ShortReal<FractionBits>> {
  static constexpr std::optional<DType> dtype() {
    return FractionBits == 10 ? DType::f16 : DType::bf16;
  }
};

#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <>
struct NumberType<Kokkos::Experimental::half_t> : NumberType<Half> {};
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <>
struct NumberType<Kokkos::Experimental::bhalf_t> : NumberType<BFloat16> {};
#endif

}  // namespace reference
}  // namespace gpukit
