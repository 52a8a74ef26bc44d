// Where an operand's elements lie in its storage.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace gpukit::reference {

using Extents = std::vector<std::int64_t>;

std::int64_t element_count(const Extents& shape);

/// Row-major strides with no gaps.
Extents dense_strides(const Extents& shape);

/// Everything is counted in elements. An element's index is its rank in row-major order.
struct Placement {
  Extents shape;
  Extents strides;
  std::int64_t origin = 0;  ///< The offset of element 0.
  std::int64_t span = 0;    ///< The size of the storage, guards and gaps included.
};

/// A placement that fills its storage.
Placement dense_placement(const Extents& shape);

std::int64_t offset_of(const Placement& placement, std::int64_t index);

/// An element's index in each dimension.
Extents position_of(const Extents& shape, std::int64_t index);

/// The same elements, with the dimensions ordered so that row-major order walks up the storage.
Placement in_storage_order(const Placement& placement);

/// Consecutive elements that lie `step` apart.
struct Run {
  std::int64_t index;
  std::int64_t offset;
  std::int64_t count;
  std::int64_t step;
};

/// Visits the elements from `first` to `first + n`, in order.
void for_each_run(const Placement& placement, std::int64_t first, std::int64_t n,
                  const std::function<void(const Run&)>& visit);

}  // namespace gpukit::reference
