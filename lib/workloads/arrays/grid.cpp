// The loop nest that a plain kernel runs over its operands.
#include "workloads/arrays/grid.hpp"

namespace gpukit::plain {
namespace {

std::int64_t stretched_stride(const reference::Placement& operand, std::size_t dim) {
  return operand.shape[dim] == 1 ? 0 : operand.strides[dim];
}

/// Makes `dim` the innermost loop, by itself or as part of the present one.
void nest(Grid& grid, Placements operands, std::size_t dim, bool may_merge) {
  const std::int64_t extent = operands.begin()[0]->shape[dim];
  bool merges = may_merge && grid.rank > 0;
  for (std::size_t k = 0; merges && k < operands.size(); ++k) {
    merges = grid.strides[k][grid.rank - 1] == extent * stretched_stride(*operands.begin()[k], dim);
  }
  if (!merges) {
    grid.rows *= grid.columns;
    grid.columns = 1;
    ++grid.rank;
  }
  grid.columns *= extent;
  grid.extents[grid.rank - 1] = grid.columns;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    grid.strides[k][grid.rank - 1] = stretched_stride(*operands.begin()[k], dim);
  }
}

}  // namespace

Grid merged_grid(Placements operands) {
  const reference::Extents& shape = operands.begin()[0]->shape;
  Grid grid;
  const std::int64_t count = reference::element_count(shape);
  if (count <= 1) return {1, {count}, {}, 1, count, true};
  for (std::size_t dim = 0; dim < shape.size(); ++dim) {
    if (shape[dim] != 1) nest(grid, operands, dim, true);
  }
  grid.is_flat = grid.rank == 1;
  for (std::size_t k = 0; k < operands.size(); ++k) grid.is_flat &= grid.strides[k][0] == 1;
  return grid;
}

Grid line_grid(Placements operands, int dim) {
  Grid grid;
  for (int other = 0; other < std::ssize(operands.begin()[0]->shape); ++other) {
    if (other != dim) nest(grid, operands, other, true);
  }
  nest(grid, operands, dim, false);
  return grid;
}

}  // namespace gpukit::plain
