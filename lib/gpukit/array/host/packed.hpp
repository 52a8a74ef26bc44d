// Gives a vector kernel several short rows at once, through buffers on the stack.
#pragma once

#include "gpukit/array/host/elements.hpp"

namespace gpukit::host {

inline constexpr Index longest_packed_row = 63;

/// Whether the kernel's arithmetic outweighs the copies. Its elements are then at most doubles.
inline bool pays_to_pack(const ElementKernel& kernel) {
  return kernel.is_simd && kernel.cost >= math_cost;
}

void run_packed(const Block& block, int operands, const int* element_bytes,
                const ElementKernel& kernel);

}  // namespace gpukit::host
