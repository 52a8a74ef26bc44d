// Lays an operand out as a view into a dense parent.
#include "gpukit/harness/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

using reference::Extents;

/// Long rows start on cache lines, as a pitched allocator would have it. Short ones would drown in
/// that much padding.
std::int64_t pitch_of(std::int64_t columns, DType dtype, std::int64_t number) {
  const std::int64_t line = 64 / size_of(dtype);
  if (columns < 4 * line) return columns + 1 + number;
  return (columns / line + 1 + number) * line;
}

}  // namespace

void require_addressable(const Extents& shape, DType dtype) {
  double bytes = size_of(dtype);
  for (const std::int64_t extent : shape) bytes *= std::max<std::int64_t>(extent, 1);
  if (bytes > 0x1p52) {
    throw Error(fmt::format("the case needs {:.3g} bytes of memory for one operand", bytes));
  }
}

reference::Placement place(const Extents& shape, DType dtype, Layout layout, std::int64_t number,
                           std::int64_t offset) {
  require_addressable(shape, dtype);
  Extents parent = shape;
  Extents corner(shape.size(), 0);
  std::int64_t step = 1;
  switch (shape.empty() ? Layout::contiguous : layout) {
    case Layout::contiguous:
      break;
    case Layout::pitched:
      parent.back() = pitch_of(shape.back(), dtype, number);
      break;
    case Layout::strided:
      step = 2 + number % 2;
      parent.back() = shape.back() * step + number;
      break;
    case Layout::window:
      for (std::size_t d = 0; d < shape.size(); ++d) {
        corner[d] = shape[d] > 1 ? 1 : 0;
        parent[d] += 2 * corner[d];
      }
      parent.back() += 1 + number;
      break;
  }

  const std::int64_t guard = guard_bytes / size_of(dtype);
  reference::Placement placement{shape, reference::dense_strides(parent), guard};
  if (offset > 0) placement.origin += offset + number;
  placement.span = placement.origin + reference::element_count(parent) + guard;
  if (reference::element_count(shape) == 0) return placement;
  for (std::size_t d = 0; d < shape.size(); ++d)
    placement.origin += corner[d] * placement.strides[d];
  if (!shape.empty()) placement.strides.back() = step;
  return placement;
}

}  // namespace gpukit
