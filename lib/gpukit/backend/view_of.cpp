// The parts of an operand's View that do not depend on its types.
#include "gpukit/backend/view_of.hpp"

#include <algorithm>

#include "gpukit/core/error.hpp"

namespace gpukit {

Extents view_detail::full_shape(Extents given, std::size_t dynamic_rank,
                                const Extents& static_extents) {
  if (given.size() == dynamic_rank) {
    given.insert(given.end(), static_extents.begin(), static_extents.end());
  }
  if (given.size() == dynamic_rank + static_extents.size() &&
      std::equal(static_extents.rbegin(), static_extents.rend(), given.rbegin())) {
    return given;
  }
  std::string type(dynamic_rank, '*');
  for (const std::int64_t extent : static_extents) {
    type.append("[").append(std::to_string(extent)).append("]");
  }
  throw Error("a View of T" + type + " cannot have the shape " + shape_text(given));
}

void HostViews::refuse_padded_subview() {
  throw Error("this subview has padding; take it from the operand's host View instead");
}

}  // namespace gpukit
