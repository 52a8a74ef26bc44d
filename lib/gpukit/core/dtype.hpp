// Element types, as run-time values.
#pragma once

#include <cstdint>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

enum class DType { f32, f64, i32, i64, i8, u8, i16, u64, c128, f16, bf16, u16, u32, c64 };
constexpr auto enum_names(DType) {
  return names("f32", "f64", "i32", "i64", "i8", "u8", "i16", "u64", "c128", "f16", "bf16", "u16",
               "u32", "c64");
}

enum class NumberKind { signed_integer, unsigned_integer, real, complex };

struct DTypeTraits {
  NumberKind kind;
  int bytes;
  DType lane;            ///< Either part of a complex number. Any other dtype is its own.
  int digits = 0;        ///< Of a floating lane's significand, with the hidden bit.
  int min_exponent = 0;  ///< The smallest normal value is 2 to this power,
  int max_exponent = 0;  ///< and every finite one is below 2 to this.
};

inline constexpr DTypeTraits dtype_traits[] = {
    {NumberKind::real, 4, DType::f32, 24, -126, 128},
    {NumberKind::real, 8, DType::f64, 53, -1022, 1024},
    {NumberKind::signed_integer, 4, DType::i32},
    {NumberKind::signed_integer, 8, DType::i64},
    {NumberKind::signed_integer, 1, DType::i8},
    {NumberKind::unsigned_integer, 1, DType::u8},
    {NumberKind::signed_integer, 2, DType::i16},
    {NumberKind::unsigned_integer, 8, DType::u64},
    {NumberKind::complex, 16, DType::f64, 53, -1022, 1024},
    {NumberKind::real, 2, DType::f16, 11, -14, 16},
    {NumberKind::real, 2, DType::bf16, 8, -126, 128},
    {NumberKind::unsigned_integer, 2, DType::u16},
    {NumberKind::unsigned_integer, 4, DType::u32},
    {NumberKind::complex, 8, DType::f32, 24, -126, 128},
};
static_assert(std::size(dtype_traits) == enum_names(DType{}).size());

constexpr DTypeTraits traits_of(DType dtype) { return dtype_traits[static_cast<int>(dtype)]; }

/// Bytes in one element.
constexpr std::int64_t size_of(DType dtype) { return traits_of(dtype).bytes; }

}  // namespace gpukit
