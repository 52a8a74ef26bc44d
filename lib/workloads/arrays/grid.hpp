// The loop nest that a plain kernel runs over its operands.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "gpukit/core/limits.hpp"
#include "gpukit/reference/placement.hpp"

namespace gpukit::plain {

inline constexpr int max_operands = 4;
using Placements = std::initializer_list<const reference::Placement*>;

/// Trivially copyable, for kernels. The last dimension is the columns, and all before it the rows.
struct Grid {
  int rank = 0;
  std::int64_t extents[max_rank] = {};
  std::int64_t strides[max_operands][max_rank] = {};
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  bool is_flat = false;  ///< One row, with no gaps in any operand.
};

/// The elements of the first operand, in row-major order, in as few dimensions as possible. The
/// others' extents of 1 stretch.
Grid merged_grid(Placements operands);

/// One row for each line along `dim`.
Grid line_grid(Placements operands, int dim);

}  // namespace gpukit::plain
