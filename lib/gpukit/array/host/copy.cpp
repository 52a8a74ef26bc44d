// Copies rows, strided blocks and transposed tiles on the host.
#include "gpukit/array/host/copy.hpp"

#include <cstdlib>
#include <cstring>

#include "gpukit/array/host/elements.hpp"
#include "gpukit/simd/transpose.hpp"

namespace gpukit::host {
namespace {

/// `Size` is a constant where it can be, so that each `memcpy` becomes one move.
template <class Size>
void copy_elements(const Block& block, Size size) {
  const Index out_stride = block.strides[0];
  const Index in_stride = block.strides[1];
  const Index columns = block.columns;
  for (Index row = 0; row < block.rows; ++row) {
    char* out = block.start[0] + row * block.row_strides[0];
    const char* in = block.start[1] + row * block.row_strides[1];
#pragma GCC unroll 4
    for (Index i = 0; i < columns; ++i) std::memcpy(out + i * out_stride, in + i * in_stride, size);
  }
}

constexpr Index piece_bytes = 16;

/// Rows of adjacent elements, of at least one piece. Short ones would not repay a call.
void copy_rows(const Block& block, Index bytes) {
  constexpr Index longest_pieced_row_bytes = 256;
  const Index rows = block.rows;
  const Index row_strides[] = {block.row_strides[0], block.row_strides[1]};
  char* const start[] = {block.start[0], block.start[1]};
  for (Index row = 0; row < rows; ++row) {
    char* out = start[0] + row * row_strides[0];
    const char* in = start[1] + row * row_strides[1];
    if (bytes > longest_pieced_row_bytes) {
      std::memcpy(out, in, bytes);
      continue;
    }
    const Index last = bytes - piece_bytes;
#pragma GCC unroll 4
    for (Index i = 0; i < last; i += piece_bytes) std::memcpy(out + i, in + i, piece_bytes);
    std::memcpy(out + last, in + last, piece_bytes);
  }
}

bool turns_in_registers(const Block& block, int size) {
  return (size == 4 || size == 8) && block.rows > 1 && block.strides[0] == size &&
         block.row_strides[1] == size;
}

constexpr Index narrowest_inner_loop = 8;

/// Down each column of a band that stays in the cache.
void copy_by_columns(const Block& block, int size) {
  constexpr Index band = 128;
  for (Index row = 0; row < block.rows; row += band) {
    char* const start[] = {block.start[0] + row * block.row_strides[0],
                           block.start[1] + row * block.row_strides[1]};
    copy_block({start, 0, block.columns, std::min(band, block.rows - row), block.strides,
                block.row_strides},
               size);
  }
}

/// Narrow stores fill a core's queue within a few lines, and would then wait for each in turn.
/// g++ drops a call of a function that only prefetches.
[[gnu::always_inline]] inline void ask_for_output(const Block& tile) {
  const Index columns_in_a_line = std::max<Index>(64 / std::abs(tile.strides[0]), 1);
  for (Index row = 0; row < tile.rows; ++row) {
    for (Index column = 0; column < tile.columns; column += columns_in_a_line) {
      __builtin_prefetch(tile.start[0] + row * tile.row_strides[0] + column * tile.strides[0]);
    }
  }
}

class CopyKernel final : public ElementKernel {
 public:
  explicit CopyKernel(int element_bytes) : element_bytes_(element_bytes) {
    is_simd = true;
    has_short_rows = true;
    cost = vector_cost;
  }

  void short_rows(const Block& block) const override { copy_block(block, element_bytes_); }

  void row(char* const* start, Index n, Index /*first*/, simd::Store store) const override {
    simd::copy_bytes(start[0], start[1], n * element_bytes_, store);
  }

  void strided(const Block& block) const override {
    const bool transposes = std::abs(block.row_strides[1]) < std::abs(block.strides[1]);
    if (!transposes || (block.rows < side && block.columns < side))
      return copy_block(block, element_bytes_);
    // The lines of a tile crowd one another out of the cache if a power of two parts them.
    const Index pitch = std::abs(block.strides[1]);
    const bool stages = pitch % 1024 == 0 || pitch * block.columns > most_near_bytes;
    // Square tiles use all of each input cache line before it is evicted.
    for (Index column = 0; column < block.columns; column += side) {
      for (Index row = 0; row < block.rows; row += side) {
        char* start[2];
        for (int k = 0; k < 2; ++k) {
          start[k] = block.start[k] + row * block.row_strides[k] + column * block.strides[k];
        }
        const Block tile{start,
                         0,
                         std::min(side, block.rows - row),
                         std::min(side, block.columns - column),
                         block.row_strides,
                         block.strides};
        stages ? stage_tile(tile) : copy_block(tile, element_bytes_);
      }
    }
  }

 private:
  static constexpr Index side = 32;
  static constexpr Index most_near_bytes = 1 << 20;
  static constexpr Index widest_staged_element = 16;

  /// Reads a tile with gaps into a buffer first, line by line.
  void stage_tile(const Block& tile) const {
    const int size = element_bytes_;
    const bool has_few_lines = tile.rows < side || tile.row_strides[1] == 0;
    if (turns_in_registers(tile, size) || size > widest_staged_element || has_few_lines) {
      return copy_block(tile, size);
    }
    alignas(64) char staged[side * side * widest_staged_element];
    char* const reading[] = {staged, tile.start[1]};
    const Index by_column[] = {side * size, tile.strides[1]};
    const Index by_row[] = {size, tile.row_strides[1]};
    ask_for_output(tile);
    copy_block({reading, 0, tile.columns, tile.rows, by_column, by_row}, size);
    char* const writing[] = {tile.start[0], staged};
    const Index row_strides[] = {tile.row_strides[0], size};
    const Index strides[] = {tile.strides[0], side * size};
    copy_block({writing, 0, tile.rows, tile.columns, row_strides, strides}, size);
  }

  int element_bytes_;
};

}  // namespace

void copy_block(const Block& block, int element_bytes) {
  if (turns_in_registers(block, element_bytes)) {
    return simd::transpose({block.start[0], block.row_strides[0]},
                           {block.start[1], block.strides[1]}, block.rows, block.columns,
                           element_bytes);
  }
  const Index row_bytes = block.columns * element_bytes;
  const bool adjacent = block.strides[0] == element_bytes && block.strides[1] == element_bytes;
  if (adjacent && block.columns > 1 && (row_bytes == 8 || row_bytes == 16)) {
    return copy_block({block.start, 0, 1, block.rows, block.row_strides, block.row_strides},
                      static_cast<int>(row_bytes));
  }
  if (adjacent && row_bytes > piece_bytes) return copy_rows(block, row_bytes);
  if (block.columns < narrowest_inner_loop && block.rows >= 4 * narrowest_inner_loop) {
    return copy_by_columns(block, element_bytes);
  }
  switch (element_bytes) {
    case 1:
      return copy_elements(block, std::integral_constant<std::size_t, 1>{});
    case 2:
      return copy_elements(block, std::integral_constant<std::size_t, 2>{});
    case 4:
      return copy_elements(block, std::integral_constant<std::size_t, 4>{});
    case 8:
      return copy_elements(block, std::integral_constant<std::size_t, 8>{});
    case 16:
      return copy_elements(block, std::integral_constant<std::size_t, 16>{});
    default:
      return copy_elements(block, static_cast<std::size_t>(element_bytes));
  }
}

void copy(const Pool& pool, const detail::ElementPlan& plan) {
  run_elements(pool, plan, CopyKernel(plan.element_bytes[0]));
}

}  // namespace gpukit::host
