// Moves between run-time element types and the host's own.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "gpukit/core/dtype.hpp"

namespace gpukit::reference {

/// A complex element is checked as two `f64` lanes. Every other element is its own single lane.
constexpr DType lane_type(DType dtype) { return dtype == DType::c128 ? DType::f64 : dtype; }
constexpr std::int64_t lane_count(DType dtype) { return dtype == DType::c128 ? 2 : 1; }

constexpr bool is_floating(DType dtype) {
  return lane_type(dtype) == DType::f32 || lane_type(dtype) == DType::f64;
}
constexpr bool is_unsigned(DType dtype) { return dtype == DType::u8 || dtype == DType::u64; }

/// Calls `visit` with a zero of the lane's type.
template <class Visit>
auto visit_lane(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::f32:
      return visit(float{});
    case DType::i32:
      return visit(std::int32_t{});
    case DType::i64:
      return visit(std::int64_t{});
    case DType::i8:
      return visit(std::int8_t{});
    case DType::u8:
      return visit(std::uint8_t{});
    case DType::i16:
      return visit(std::int16_t{});
    case DType::u64:
      return visit(std::uint64_t{});
    default:
      break;
  }
  return visit(double{});
}

/// The host's type with the bytes of `T`, which may be a device library's complex number.
template <class T>
using HostType = std::conditional_t<std::is_arithmetic_v<T>, T, std::complex<double>>;

template <class T>
constexpr DType dtype_of() {
  for (const DType dtype : all_values<DType>()) {
    if (size_of(dtype) == sizeof(T) && is_floating(dtype) != std::is_integral_v<T> &&
        is_unsigned(dtype) == std::is_unsigned_v<T>) {
      return dtype;
    }
  }
  throw "this element type has no dtype";
}

}  // namespace gpukit::reference
