// Builds loop nests, and cuts them into blocks.
#include "gpukit/array/detail/walk.hpp"

#include <algorithm>

namespace gpukit::detail {

void Walk::reset_flat(std::span<const Operand> all, Index count) {
  reset(static_cast<int>(all.size()));
  size = extents[0] = count;
  for (int k = 0; k < operands; ++k) strides[0][k] = all[k].element_bytes;
}

void Walk::wrap_in(Index extent, const Index* operand_strides) {
  if (extent == 1) return;
  int dim = rank - 1;
  bool merges = size != 1;
  for (int k = 0; merges && k < operands; ++k) {
    merges = operand_strides[k] == strides[dim][k] * extents[dim];
  }
  if (merges) {
    extents[dim] *= extent;
  } else {
    if (size != 1) dim = rank++;
    extents[dim] = extent;
    for (int k = 0; k < operands; ++k) strides[dim][k] = operand_strides[k];
  }
  size *= extent;
}

void for_each_block(const Walk& walk, char* const* origin, Range range,
                    FunctionRef<void(const Block&)> visit) {
  // A thread without work gets an empty range, which may begin past the last position.
  if (range.size() == 0) return;
  const Index width = walk.extents[0];
  const Index height = walk.rank > 1 ? walk.extents[1] : 1;
  Index index[max_rank] = {};
  for (Index dim = 0, rest = range.begin; rest != 0; ++dim) {
    const bool last = rest < walk.extents[dim];
    index[dim] = last ? rest : rest % walk.extents[dim];
    rest = last ? 0 : rest / walk.extents[dim];
  }

  char* start[max_operands];
  Block block{start, range.begin, 0, 0, walk.strides[walk.rank > 1 ? 1 : 0], walk.strides[0]};
  while (block.first < range.end) {
    for (int k = 0; k < walk.operands; ++k) {
      Index offset = 0;
      for (int dim = 0; dim < walk.rank; ++dim) offset += index[dim] * walk.strides[dim][k];
      start[k] = origin[k] + offset;
    }
    const Index left = range.end - block.first;
    block.columns = std::min(width - index[0], left);
    block.rows = block.columns < width ? 1 : height - index[1];
    if (block.rows * block.columns > left) block.rows = left / width;
    visit(block);

    block.first += block.rows * block.columns;
    index[0] = 0;
    index[1] += block.rows;
    for (int dim = 1; dim + 1 < walk.rank && index[dim] == walk.extents[dim]; ++dim) {
      index[dim] = 0;
      ++index[dim + 1];
    }
  }
}

}  // namespace gpukit::detail
