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

  /// Over one element.
  void reset(int operand_count) {
    operands = operand_count;
    rank = 1;
    size = extents[0] = 1;
  }

  /// Over `count` adjacent elements of every operand.
  void reset_flat(std::span<const Operand> all, Index count);

  /// Puts a dimension around the others, merged with the outermost where the strides allow it.
  void wrap_in(Index extent, const Index* operand_strides);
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

/// Covers the range in order. `origin` holds each operand's element at position 0.
void for_each_block(const Walk& walk, char* const* origin, Range range,
                    FunctionRef<void(const Block&)> visit);

}  // namespace gpukit::detail
