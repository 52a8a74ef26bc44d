// A loop nest over several operands at once, with as few dimensions as their strides allow.
#pragma once

#include <span>

#include "gpukit/array/detail/function_ref.hpp"
#include "gpukit/array/detail/operand.hpp"

namespace gpukit::detail {

/// Dimension 0 is the innermost, and strides are in bytes. There is always at least one dimension.
/// Unused entries are left unset, because tiny operations cannot afford to clear them.
struct Walk {
  int operands;
  int rank;
  Index size;
  Index extents[max_rank];
  Index strides[max_rank][max_operands];

  /// Over `count` adjacent elements of every operand.
  template <std::size_t N>
  void reset_flat(std::span<Operand, N> all, Index count) {
    operands = static_cast<int>(all.size());
    rank = 1;
    size = extents[0] = count;
    for (std::size_t k = 0; k < all.size(); ++k) strides[0][k] = all[k].element_bytes;
  }

  /// Puts a dimension around the others, merged with the outermost where the strides allow it.
  template <std::size_t N>
  void wrap_in(Index extent, std::span<const Index, N> operand_strides) {
    int dim = rank - 1;
    bool merges = size != 1;
    for (std::size_t k = 0; merges && k < operand_strides.size(); ++k) {
      merges = operand_strides[k] == strides[dim][k] * extents[dim];
    }
    if (merges) {
      extents[dim] *= extent;
    } else {
      if (size != 1) dim = rank++;
      extents[dim] = extent;
      for (std::size_t k = 0; k < operand_strides.size(); ++k) strides[dim][k] = operand_strides[k];
    }
    size *= extent;
  }
};

/// Half-open positions in a walk.
struct Range {
  Index begin;
  Index end;
  Index size() const { return end - begin; }
};

/// Whole rows of the innermost dimension, or a part of one.
struct Block {
  char* const* start;  ///< The first element of each operand.
  Index first;         ///< Its position in the walk.
  Index rows;
  Index columns;
  const Index* row_strides;
  const Index* strides;
};

void cut_into_blocks(const Walk& walk, char* const* origin, Range range,
                     FunctionRef<void(const Block&)> visit);

/// Covers the range in order. `origin` holds each operand's element at position 0.
template <class Visit>
void for_each_block(const Walk& walk, char* const* origin, Range range, const Visit& visit) {
  // A thread without work gets an empty range, which may begin past the last position.
  if (range.size() == 0) return;
  if (walk.rank > 2 || range.size() < walk.size) return cut_into_blocks(walk, origin, range, visit);
  visit(Block{origin, 0, walk.rank == 2 ? walk.extents[1] : 1, walk.extents[0],
              walk.strides[walk.rank - 1], walk.strides[0]});
}

}  // namespace gpukit::detail
