// Checks and spells shapes.
#include "gpukit/array/shape.hpp"

#include "gpukit/core/error.hpp"

namespace gpukit {

Shape::Shape(const std::vector<Index>& extents) {
  for (const Index extent : extents) append(extent);
}

Shape::Shape(const Axes& axes) {
  for (const Axis& axis : axes) {
    if (axis.first != 0) {
      throw Error("axis " + std::to_string(rank_) + " is " + std::to_string(axis.first) + ":" +
                  std::to_string(axis.last) + ", but every axis must start at 0");
    }
    append(axis.last);
  }
}

Axes Shape::axes() const {
  Axes result;
  result.reserve(rank_);
  for (int dim = 0; dim < rank_; ++dim) result.push_back({0, extents_[dim]});
  return result;
}

void Shape::append(Index extent) {
  if (rank_ == max_rank) {
    throw Error("a shape has at most " + std::to_string(max_rank) + " dimensions");
  }
  if (extent < 0) {
    throw Error("dimension " + std::to_string(rank_) + " has extent " + std::to_string(extent) +
                ", but an extent must be 0 or more");
  }
  extents_[rank_++] = extent;
}

std::string to_string(const Shape& shape) {
  if (shape.rank() == 0) return "scalar";
  std::string text = std::to_string(shape[0]);
  for (int dim = 1; dim < shape.rank(); ++dim) text.append("x").append(std::to_string(shape[dim]));
  return text;
}

}  // namespace gpukit
