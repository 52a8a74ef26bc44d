// Transposes squares of 16 bytes a side inside registers.
#include "gpukit/simd/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/transpose.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

template <class Word>
constexpr std::int64_t square_side = std::min<std::int64_t>(lanes<Word>, 16 / sizeof(Word));

/// Loads and stores are of bytes, since the elements may be of any type and alignment.
template <class Word>
HWY_INLINE void transpose_square(Rows<char> out, Rows<const char> in) {
#if HWY_TARGET == HWY_SCALAR
  std::memcpy(out.first, in.first, sizeof(Word));
#else
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<Word> tag;
  constexpr std::int64_t side = square_side<Word>;
  hn::Vec<decltype(tag)> rows[side];
  for (std::int64_t k = 0; k < side; ++k) {
    const auto* row = reinterpret_cast<const std::uint8_t*>(in.first + k * in.pitch);
    rows[k] = hn::BitCast(tag, hn::LoadU(bytes, row));
  }
  // Riffling the upper half of the rows into the lower, log2(side) times, transposes them.
  for (std::int64_t done = 1; done < side; done *= 2) {
    hn::Vec<decltype(tag)> riffled[side];
    for (std::int64_t k = 0; k < side / 2; ++k) {
      riffled[2 * k] = hn::InterleaveLower(tag, rows[k], rows[k + side / 2]);
      riffled[2 * k + 1] = hn::InterleaveUpper(tag, rows[k], rows[k + side / 2]);
    }
    for (std::int64_t k = 0; k < side; ++k) rows[k] = riffled[k];
  }
  for (std::int64_t k = 0; k < side; ++k) {
    auto* row = reinterpret_cast<std::uint8_t*>(out.first + k * out.pitch);
    hn::StoreU(hn::BitCast(bytes, rows[k]), bytes, row);
  }
#endif
}

template <class Word>
void transpose_words(Rows<char> out, Rows<const char> in, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t side = square_side<Word>;
  const auto to = [&](std::int64_t i, std::int64_t j) {
    return out.first + i * out.pitch + j * size;
  };
  const auto from = [&](std::int64_t i, std::int64_t j) {
    return in.first + j * in.pitch + i * size;
  };
  const std::int64_t whole_rows = rows / side * side;
  const std::int64_t whole_columns = columns / side * side;
  for (std::int64_t i = 0; i < whole_rows; i += side) {
    for (std::int64_t j = 0; j < whole_columns; j += side) {
      transpose_square<Word>({to(i, j), out.pitch}, {from(i, j), in.pitch});
    }
  }
  for (std::int64_t i = whole_columns < columns ? 0 : whole_rows; i < rows; ++i) {
    for (std::int64_t j = i < whole_rows ? whole_columns : 0; j < columns; ++j) {
      std::memcpy(to(i, j), from(i, j), size);
    }
  }
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

void transpose(Rows<char> out, Rows<const char> in, std::int64_t rows, std::int64_t columns,
               int element_bytes) {
  if (element_bytes == 4) {
    GPUKIT_DISPATCH(transpose_words<std::uint32_t>)(out, in, rows, columns);
  } else {
    GPUKIT_DISPATCH(transpose_words<std::uint64_t>)(out, in, rows, columns);
  }
}

}  // namespace gpukit::simd
#endif
