// Finds elements by division alone, unlike any kernel that is tested against it.
#include "gpukit/reference/placement.hpp"

#include <algorithm>

namespace gpukit::reference {

std::int64_t element_count(const Extents& shape) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) return 0;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  return count;
}

Extents dense_strides(const Extents& shape) {
  Extents strides(shape.size(), 1);
  for (std::size_t d = shape.size(); d > 1; --d) {
    strides[d - 2] = strides[d - 1] * std::max<std::int64_t>(shape[d - 1], 1);
  }
  return strides;
}

Placement dense_placement(const Extents& shape) {
  return {shape, dense_strides(shape), 0, element_count(shape)};
}

std::int64_t offset_of(const Placement& placement, std::int64_t index) {
  std::int64_t offset = placement.origin;
  for (std::size_t d = placement.shape.size(); d-- > 0;) {
    offset += index % placement.shape[d] * placement.strides[d];
    index /= placement.shape[d];
  }
  return offset;
}

Extents position_of(const Extents& shape, std::int64_t index) {
  Extents position(shape.size());
  for (std::size_t d = shape.size(); d-- > 0;) {
    position[d] = index % shape[d];
    index /= shape[d];
  }
  return position;
}

Placement in_storage_order(const Placement& placement) {
  Placement sorted{{}, {}, placement.origin, placement.span};
  for (std::size_t d = 0; d < placement.shape.size(); ++d) {
    if (placement.shape[d] == 1) continue;
    const auto at = std::count_if(sorted.strides.begin(), sorted.strides.end(),
                                  [&](auto stride) { return stride >= placement.strides[d]; });
    sorted.shape.insert(sorted.shape.begin() + at, placement.shape[d]);
    sorted.strides.insert(sorted.strides.begin() + at, placement.strides[d]);
  }
  return sorted;
}

void for_each_run(const Placement& placement, std::int64_t first, std::int64_t n,
                  const std::function<void(const Run&)>& visit) {
  // The longest run takes in every trailing dimension that continues the one after it.
  std::int64_t length = 1;
  std::int64_t step = 1;
  for (std::size_t d = placement.shape.size(); d-- > 0;) {
    if (length == 1) step = placement.strides[d];
    if (placement.shape[d] > 1 && placement.strides[d] != length * step) break;
    length *= placement.shape[d];
  }
  for (std::int64_t index = first; index < first + n;) {
    const std::int64_t count = std::min(length - index % length, first + n - index);
    visit({index, offset_of(placement, index), count, step});
    index += count;
  }
}

}  // namespace gpukit::reference
