// Whether operands share memory. "May" errs on the safe side.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gpukit/array/detail/operand.hpp"

namespace gpukit::detail {

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;
};

inline AddressRange addresses_of(const Operand& operand) {
  const Mapping& mapping = *operand.mapping;
  const auto origin = reinterpret_cast<std::uintptr_t>(operand.data);
  if (mapping.dense) return {origin, origin + mapping.size * operand.element_bytes};
  AddressRange range{origin, origin + operand.element_bytes};
  for (int dim = 0; dim < mapping.rank; ++dim) {
    const Index reach = (mapping.extents[dim] - 1) * mapping.strides[dim] * operand.element_bytes;
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

/// Whether the address ranges of two operands with elements meet.
inline bool may_overlap(const Operand& a, const Operand& b) {
  const AddressRange first = addresses_of(a);
  const AddressRange second = addresses_of(b);
  return first.begin < second.end && second.begin < first.end;
}

/// Whether both have the same shape, and each index names the same bytes in both.
bool same_elements(const Operand& a, const Operand& b);

/// Whether two indices may name one element.
bool may_overlap_itself(const Mapping& mapping);

inline bool same_extents(const Mapping& a, const Mapping& b) {
  // Extents past the rank are 0 in both.
  if (((a.rank ^ b.rank) | (a.extents[0] ^ b.extents[0]) | (a.extents[1] ^ b.extents[1])) != 0) {
    return false;
  }
  return a.rank <= 2 || std::equal(a.extents + 2, a.extents + max_rank, b.extents + 2);
}

}  // namespace gpukit::detail
