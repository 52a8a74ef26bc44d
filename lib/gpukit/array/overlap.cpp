// Tests for shared memory between and within operands.
#include "gpukit/array/detail/overlap.hpp"

#include <cstdint>
#include <cstdlib>

namespace gpukit::detail {
namespace {

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;
};

AddressRange addresses_of(const Operand& operand) {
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

}  // namespace

bool may_overlap(const Operand& a, const Operand& b) {
  const AddressRange first = addresses_of(a);
  const AddressRange second = addresses_of(b);
  return first.begin < second.end && second.begin < first.end;
}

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
  // Each stride has to step over all that the smaller ones reach.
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
