// Transposes a tile of a matrix.
#pragma once

#include <cstdint>

namespace gpukit::simd {

/// Rows of adjacent elements. They need no alignment.
template <class Byte>
struct Rows {
  Byte* first;
  std::int64_t pitch;  ///< In bytes, and of either sign.
};

/// out(i, j) = in(j, i) for `rows` by `columns` elements of `out`, which are 4 or 8 bytes each. The
/// two may not overlap.
void transpose(Rows<char> out, Rows<const char> in, std::int64_t rows, std::int64_t columns,
               int element_bytes);

}  // namespace gpukit::simd
