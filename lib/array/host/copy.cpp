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

class CopyKernel final : public ElementKernel {
 public:
  explicit CopyKernel(int element_bytes) : element_bytes_(element_bytes) {
    is_simd = true;
    cost = vector_cost;
  }

  void row(char* const* start, Index n, Index /*first*/, simd::Store store) const override {
    simd::copy_bytes(start[0], start[1], n * element_bytes_, store);
  }

  void strided(const Block& block) const override {
    const bool transposes = std::abs(block.row_strides[1]) < std::abs(block.strides[1]);
    if (!transposes) return copy_block(block, element_bytes_);
    // Square tiles use all of each input cache line before it is evicted.
    constexpr Index side = 32;
    for (Index row = 0; row < block.rows; row += side) {
      for (Index column = 0; column < block.columns; column += side) {
        char* start[2];
        for (int k = 0; k < 2; ++k) {
          start[k] = block.start[k] + row * block.row_strides[k] + column * block.strides[k];
        }
        transpose_tile({start, 0, std::min(side, block.rows - row),
                        std::min(side, block.columns - column), block.row_strides, block.strides});
      }
    }
  }

 private:
  void transpose_tile(const Block& tile) const {
    const int size = element_bytes_;
    if ((size != 4 && size != 8) || tile.strides[0] != size || tile.row_strides[1] != size) {
      return copy_block(tile, size);
    }
    simd::transpose({tile.start[0], tile.row_strides[0]}, {tile.start[1], tile.strides[1]},
                    tile.rows, tile.columns, size);
  }

  int element_bytes_;
};

}  // namespace

void copy_block(const Block& block, int element_bytes) {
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
