// Moves between run-time element types and the host's own.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "gpukit/core/dtype.hpp"

namespace gpukit::reference {

/// A complex element is checked as two real lanes. Every other element is its own single lane.
constexpr DType lane_type(DType dtype) { return traits_of(dtype).lane; }
constexpr std::int64_t lane_count(DType dtype) { return lane_type(dtype) == dtype ? 1 : 2; }

constexpr bool is_floating(DType dtype) { return traits_of(dtype).digits > 0; }
constexpr bool is_unsigned(DType dtype) {
  return traits_of(dtype).kind == NumberKind::unsigned_integer;
}

/// Whether `visit_lane` takes it. C++20 has no 16-bit reals.
constexpr bool has_host_type(DType dtype) { return !is_floating(dtype) || size_of(dtype) > 2; }

[[noreturn]] void refuse_without_host_type(DType dtype);

/// Calls `visit` with a zero of the lane's type.
template <class Visit>
auto visit_lane(DType dtype, const Visit& visit) {
  switch (lane_type(dtype)) {
    case DType::f32:
      return visit(float{});
    case DType::f64:
      return visit(double{});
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
    case DType::u16:
      return visit(std::uint16_t{});
    case DType::u32:
      return visit(std::uint32_t{});
    case DType::u64:
      return visit(std::uint64_t{});
    default:
      refuse_without_host_type(dtype);
  }
}

/// One lane of any dtype. A real is stored to the nearest value, and an integer must be in range.
double load_lane(const void* lane, DType dtype);
void store_lane(void* lane, DType dtype, double value);

/// The gap between the reals of a floating dtype at this magnitude.
double ulp_of(double value, DType dtype);

/// The largest finite real of a floating dtype.
double largest_of(DType dtype);

constexpr std::optional<DType> dtype_with(NumberKind kind, std::int64_t bytes) {
  for (const DType dtype : all_values<DType>()) {
    if (traits_of(dtype).kind == kind && size_of(dtype) == bytes) return dtype;
  }
  return std::nullopt;
}

/// The dtype of a number, or nothing for a struct. A 16-bit real specialises it.
template <class T>
struct NumberType {
  static constexpr std::optional<DType> dtype() {
    if constexpr (std::is_enum_v<T>) {
      return NumberType<std::underlying_type_t<T>>::dtype();
    } else if constexpr (std::is_integral_v<T>) {
      return dtype_with(
          std::is_signed_v<T> ? NumberKind::signed_integer : NumberKind::unsigned_integer,
          sizeof(T));
    } else if constexpr (std::is_floating_point_v<T>) {
      return dtype_with(NumberKind::real, sizeof(T));
    } else if constexpr (requires(T z) { z.real() + z.imag(); }) {
      using Part = std::decay_t<decltype(std::declval<T>().real())>;
      if (!std::is_floating_point_v<Part> || sizeof(T) != 2 * sizeof(Part)) return std::nullopt;
      return dtype_with(NumberKind::complex, sizeof(T));
    } else {
      return std::nullopt;
    }
  }
};

/// For the operands that `expect` checks. There a struct stands for the one number that it wraps,
/// such as a quantity with a unit, or a C library's double complex.
template <class T>
constexpr DType dtype_of() {
  if constexpr (NumberType<T>::dtype().has_value()) {
    return *NumberType<T>::dtype();
  } else {
    constexpr auto wrapped =
        dtype_with(sizeof(T) == 16 ? NumberKind::complex : NumberKind::real, sizeof(T));
    static_assert(std::is_class_v<T> && wrapped.has_value() && has_host_type(*wrapped),
                  "this element type has no dtype: declare it with input(), output() or state()");
    return *wrapped;
  }
}

/// The host's type with the bytes of `T`, which may be a device library's complex number.
template <class T>
using HostType = std::conditional_t<
    std::is_arithmetic_v<T>, T,
    std::complex<std::conditional_t<sizeof(T) == sizeof(std::complex<float>), float, double>>>;

}  // namespace gpukit::reference
