// Tests for shared memory between and within operands.
#include "gpukit/array/detail/overlap.hpp"

#include <cstdlib>

namespace gpukit::detail {

bool same_elements(const Operand& a, const Operand& b) {
  if (a.data != b.data || a.element_bytes != b.element_bytes) return false;
  if (!same_extents(*a.mapping, *b.mapping)) return false;
  for (int dim = 0; dim < a.mapping->rank; ++dim) {
    const bool matters = a.mapping->extents[dim] > 1;
    if (matters && a.mapping->strides[dim] != b.mapping->strides[dim]) return false;
  }
  return true;
}

bool may_overlap_itself(const Mapping& mapping) {
  // Each stride has to step over all that the smaller ones reach. Mostly those are the later ones.
  Index later_reach = 0;
  int last = mapping.rank - 1;
  for (; last >= 0 && std::abs(mapping.strides[last]) > later_reach; --last) {
    later_reach += std::abs(mapping.strides[last]) * (mapping.extents[last] - 1);
  }
  if (last < 0) return false;
  for (int dim = 0; dim < mapping.rank; ++dim) {
    if (mapping.extents[dim] <= 1) continue;
    const Index stride = std::abs(mapping.strides[dim]);
    Index reach = 0;
    for (int other = 0; other < mapping.rank; ++other) {
      const Index smaller = std::abs(mapping.strides[other]);
      if (other != dim && smaller <= stride) reach += smaller * (mapping.extents[other] - 1);
    }
    if (stride <= reach) return true;
  }
  return false;
}

}  // namespace gpukit::detail
