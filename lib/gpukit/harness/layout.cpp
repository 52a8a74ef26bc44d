// Lays an operand out as a view into a dense parent.
#include "gpukit/harness/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

using reference::Extents;

/// Long rows start on cache lines, as a pitched allocator would have it. Short ones would drown in
/// that much padding.
std::int64_t pitch_of(std::int64_t columns, std::int64_t bytes, std::int64_t number) {
  const std::int64_t line = 64 / std::gcd<std::int64_t>(bytes, 64);
  if (columns < 4 * line) return columns + 1 + number;
  return (columns / line + 1 + number) * line;
}

void require_room_for(const Extents& shape, double bytes) {
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw Error(fmt::format("an operand cannot have the extent {}", extent));
    bytes *= std::max<std::int64_t>(extent, 1);
  }
  if (bytes > 0x1p52) {
    throw Error(fmt::format("the case needs {:.3g} bytes of memory for one operand", bytes));
  }
}

/// Without guards.
reference::Placement in_parent(const Extents& shape, std::int64_t bytes, Layout layout,
                               std::int64_t number) {
  require_room_for(shape, bytes);
  Extents parent = shape;
  Extents corner(shape.size(), 0);
  std::int64_t step = 1;
  switch (shape.empty() ? Layout::contiguous : layout) {
    case Layout::contiguous:
      break;
    case Layout::pitched:
      parent.back() = pitch_of(shape.back(), bytes, number);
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

  reference::Placement placement = reference::dense_placement(parent);
  placement.shape = shape;
  if (reference::element_count(shape) == 0) return placement;
  for (std::size_t d = 0; d < shape.size(); ++d)
    placement.origin += corner[d] * placement.strides[d];
  if (!shape.empty()) placement.strides.back() = step;
  return placement;
}

reference::Placement with_strides(const ViewForm& form) {
  reference::Placement placement{form.shape, form.strides};
  require_room_for(form.shape, form.element.bytes);
  if (form.strides.size() != form.shape.size()) throw Error("it needs a stride for each extent");
  if (reference::element_count(form.shape) == 0) return placement;
  const reference::Placement sorted = reference::in_storage_order(placement);
  placement.span = 1;
  for (std::size_t d = sorted.shape.size(); d-- > 0;) {
    if (sorted.strides[d] < placement.span) {
      throw Error(fmt::format("with the strides {}, the dimensions of the shape {} overlap",
                              fmt::join(form.strides, ", "), shape_text(form.shape)));
    }
    require_room_for({sorted.shape[d], sorted.strides[d]}, form.element.bytes);
    placement.span += (sorted.shape[d] - 1) * sorted.strides[d];
  }
  return placement;
}

}  // namespace

void require_addressable(const Extents& shape, DType dtype) {
  require_room_for(shape, size_of(dtype));
}

reference::Placement place_without_guards(const ViewForm& form) {
  reference::Placement placement = with_strides(form);
  if (placement.span == reference::element_count(form.shape)) return placement;
  throw Error("a View that is not gpukit's own must have no gaps between its elements");
}

reference::Placement place(const ViewForm& form, Layout layout, std::int64_t number,
                           std::int64_t offset) {
  const std::int64_t bytes = form.element.bytes;
  reference::Placement placement;
  if (form.order == StorageOrder::left) {
    placement = in_parent({form.shape.rbegin(), form.shape.rend()}, bytes, Layout::contiguous, 0);
    placement.shape = form.shape;
    std::reverse(placement.strides.begin(), placement.strides.end());
  } else if (form.order == StorageOrder::right) {
    placement = in_parent(form.shape, bytes, Layout::contiguous, 0);
  } else {
    placement =
        form.strides.empty() ? in_parent(form.shape, bytes, layout, number) : with_strides(form);
  }

  constexpr std::int64_t widest_guard_bytes = 64 << 20;
  std::int64_t step = 0;
  for (const std::int64_t stride : placement.strides) {
    step += std::clamp<std::int64_t>(stride, 0, widest_guard_bytes / bytes);
  }
  // Whole pages more, so that element 0 lies within its page as it does between narrow guards.
  const std::int64_t page = 4096 / std::gcd<std::int64_t>(bytes, 4096);
  const std::int64_t narrow = guard_bytes / std::gcd(bytes, guard_bytes);
  const std::int64_t guard =
      narrow + std::max<std::int64_t>(step - narrow + page - 1, 0) / page * page;
  const std::int64_t before = guard + (offset > 0 ? offset + number : 0);
  placement.origin += before;
  placement.span += before + guard;
  return placement;
}

}  // namespace gpukit
