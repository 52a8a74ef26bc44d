// Cuts loop nests into blocks.
#include "gpukit/array/detail/walk.hpp"

#include <algorithm>

namespace gpukit::detail {

void cut_into_blocks(const Walk& walk, char* const* origin, Range range,
                     FunctionRef<void(const Block&)> visit) {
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
