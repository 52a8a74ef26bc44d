// The extents, axes and strides of an array.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "gpukit/core/limits.hpp"

namespace gpukit {

using Index = std::int64_t;

/// The half-open range of indices along one dimension.
struct Axis {
  Index first = 0;
  Index last = 0;
  bool operator==(const Axis&) const = default;
};
using Axes = std::vector<Axis>;

/// One step for each dimension, in elements. A step may be negative, or 0 to repeat an input.
using Strides = std::vector<Index>;

/// Up to `max_rank` extents, given as such, `{3, 4}`, or as axes, `{{0, 3}, {0, 4}}`. Rank 0 is one
/// element. Throws `Error` for a negative extent, or an axis that does not start at 0.
class Shape {
 public:
  Shape() = default;
  template <std::integral... Extents>
  Shape(Extents... extents) {
    (append(static_cast<Index>(extents)), ...);
  }
  Shape(const std::vector<Index>& extents);
  Shape(const Axes& axes);
  Shape(std::initializer_list<Axis> axes) : Shape(Axes(axes)) {}

  int rank() const { return rank_; }
  Index operator[](int dim) const { return extents_[dim]; }
  Axes axes() const;
  void append(Index extent);
  bool operator==(const Shape&) const = default;

 private:
  int rank_ = 0;
  Index extents_[max_rank] = {};
};

/// Such as `3x4`; rank 0 is `scalar`.
std::string to_string(const Shape& shape);

/// Stands where a dimension is asked for, and means all elements in row-major order.
inline constexpr int all_dims = INT32_MIN;

}  // namespace gpukit
