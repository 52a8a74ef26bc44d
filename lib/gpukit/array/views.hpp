// Views that alias their parent. Of an `Array` they are arrays, and keep the memory alive.
#pragma once

#include <vector>

#include "gpukit/array/span.hpp"

namespace gpukit {

/// One `Slice` for each leading dimension. Of a matrix, `{3}` is row 3, `{{}, 3}` is column 3, and
/// `{{0, 2}, {1, 9, 2}}` is two rows of every other column.
template <ArrayLike A>
auto slice(const A& a, const std::vector<Slice>& slices) {
  const detail::Window window = detail::sliced(a.mapping(), slices);
  return a.window(window.offset, window.mapping);
}

/// Keeps `{3}` and `{{0, 2}}` from being read as the size or the range of a vector.
template <ArrayLike A>
auto slice(const A& a, std::initializer_list<Slice> slices) {
  return slice(a, std::vector<Slice>(slices));
}

/// The same elements in the same row-major order. Throws `Error` if that would need a copy.
template <ArrayLike A>
auto reshape(const A& a, const Shape& shape) {
  return a.window(0, detail::reshaped(a.mapping(), shape));
}

template <ArrayLike A>
auto flatten(const A& a) {
  return reshape(a, {a.size()});
}

/// Dimension d of the view is dimension `order[d]` of the parent.
template <ArrayLike A>
auto permute(const A& a, const std::vector<int>& order) {
  return a.window(0, detail::permuted(a.mapping(), order));
}

}  // namespace gpukit
