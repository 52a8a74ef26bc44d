// Shapes as users write them: extents, sizes in bytes or caches, and ranges of those.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gpukit/core/dtype.hpp"

namespace gpukit {

/// The length of a one-dimensional operand.
struct Length {
  enum class Unit { elements, bytes, last_level_caches };

  Unit unit = Unit::elements;
  std::int64_t count = 0;  ///< Of elements or bytes.
  double caches = 0;
};

struct ShapePattern {
  std::vector<std::int64_t> extents;  ///< If empty, the lengths that double from `first` to `last`.
  Length first = {};
  Length last = {};

  [[nodiscard]] bool needs_cache_size() const;
};

/// These throw `InputError`, without a place.
ShapePattern parse_shape(std::string_view text);

/// `0:4,0:4`.
ShapePattern parse_axes(std::string_view text);

/// Refuses a comma list of shapes that may as well be one number, such as `1,048,576`.
void check_shape_list(std::string_view text);

/// A range is empty if its cache-sized end turns out to lie before its start.
std::vector<std::vector<std::int64_t>> resolve_shapes(const ShapePattern& pattern, DType dtype,
                                                      std::int64_t last_level_cache_bytes);

}  // namespace gpukit
