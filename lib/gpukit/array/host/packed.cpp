// Gathers short rows, runs the kernel on them as one, and scatters its results.
#include "gpukit/array/host/packed.hpp"

#include <array>

#include "gpukit/array/host/copy.hpp"

namespace gpukit::host {

void run_packed(const Block& block, int operands, const int* element_bytes,
                const ElementKernel& kernel) {
  constexpr Index capacity = 256;
  const Index height =
      block.rows * block.columns <= capacity ? block.rows : capacity / block.columns;
  alignas(64) char buffers[detail::max_operands][capacity * sizeof(double)];
  char* tile[detail::max_operands];
  for (int k = 0; k < operands; ++k) tile[k] = buffers[k];
  for (Index row = 0; row < block.rows; row += height) {
    const Index rows = std::min(height, block.rows - row);
    // The output's buffer is emptied, and an input's filled.
    const auto move = [&](int k) {
      const auto ends = [k](auto array, auto buffer) {
        return k == 0 ? std::array{array, buffer} : std::array{buffer, array};
      };
      const Index size = element_bytes[k];
      copy_block({ends(block.start[k] + row * block.row_strides[k], tile[k]).data(), 0, rows,
                  block.columns, ends(block.row_strides[k], block.columns * size).data(),
                  ends(block.strides[k], size).data()},
                 element_bytes[k]);
    };
    for (int k = 1; k < operands; ++k) move(k);
    kernel.row(tile, rows * block.columns, block.first + row * block.columns, simd::Store::cached);
    move(0);
  }
}

}  // namespace gpukit::host
