// Element types, as run-time values.
#pragma once

#include <cstdint>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

enum class DType { f32, f64, i32, i64, i8, u8, i16, u64, c128 };
constexpr auto enum_names(DType) {
  return names("f32", "f64", "i32", "i64", "i8", "u8", "i16", "u64", "c128");
}

/// Bytes in one element.
constexpr std::int64_t size_of(DType dtype) {
  switch (dtype) {
    case DType::i8:
    case DType::u8:
      return 1;
    case DType::i16:
      return 2;
    case DType::f32:
    case DType::i32:
      return 4;
    case DType::f64:
    case DType::i64:
    case DType::u64:
      return 8;
    case DType::c128:
      break;
  }
  return 16;
}

}  // namespace gpukit
