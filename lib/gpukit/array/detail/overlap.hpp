// Whether operands share memory. "May" errs on the safe side.
#pragma once

#include "gpukit/array/detail/operand.hpp"

namespace gpukit::detail {

/// Whether the address ranges of two operands with elements meet.
bool may_overlap(const Operand& a, const Operand& b);

/// Whether both have the same shape, and each index names the same bytes in both.
bool same_elements(const Operand& a, const Operand& b);

/// Whether two indices may name one element.
bool may_overlap_itself(const Mapping& mapping);

inline bool same_extents(const Mapping& a, const Mapping& b) {
  Index differences = a.rank ^ b.rank;
  for (int dim = 0; dim < max_rank; ++dim) differences |= a.extents[dim] ^ b.extents[dim];
  return differences == 0;
}

}  // namespace gpukit::detail
