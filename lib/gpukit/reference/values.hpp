// The named sets of input values that the `values` parameter chooses from.
#pragma once

#include <cstdint>

#include "gpukit/reference/pattern.hpp"

namespace gpukit::reference {

enum class Values {
  ordinary,  ///< Reals of magnitude below 1, or integers too small to overflow.
  special,   ///< Every exponent, with NaN, infinities, signed zeros and subnormals mixed in.
  wide,      ///< Finite magnitudes from 2^-40 to 2^40.
  tiny,      ///< Subnormals and signed zeros.
  nan,       ///< Ordinary, but for two NaNs.
  infinite,  ///< Ordinary, but for two infinities; for an extreme, nothing but infinities.
  ties,      ///< So few distinct values that each extreme repeats.
};
constexpr auto enum_names(Values) {
  return names("ordinary", "special", "wide", "tiny", "nan", "infinite", "ties");
}

/// `degree` is how many values the kernel multiplies together. Two such products can be added
/// without overflow, which is undefined for integers and depends on fusing for reals. A degree of 0
/// means no arithmetic.
Pattern ordinary_values(DType dtype, int degree);

/// Throws `Unsupported` where `dtype` has no such values.
Pattern pattern_of(Values values, DType dtype, std::int64_t count, int degree);

/// Replaces two of `count` elements, far apart and not at either end if there is room.
Pattern with_two_planted(Pattern pattern, std::int64_t count, double value);

/// The gap between 1 and the next real, and the smallest positive real.
double epsilon_of(DType dtype);
double smallest_of(DType dtype);

}  // namespace gpukit::reference
