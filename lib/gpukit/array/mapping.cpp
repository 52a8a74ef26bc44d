// The stride arithmetic of views.
#include "gpukit/array/mapping.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

using std::to_string;

[[noreturn]] void refuse_size(const Shape& shape) {
  throw Error("the size of shape " + to_string(shape) + " overflows 64 bits");
}

std::string describe_layout(const Mapping& mapping) {
  std::string text = "shape " + to_string(shape_of(mapping)) + " with strides";
  for (int dim = 0; dim < mapping.rank; ++dim) {
    text.append(dim == 0 ? " " : ", ").append(to_string(mapping.strides[dim]));
  }
  return text;
}

void require_index(const Mapping& mapping, int dim, Index index) {
  if (index >= 0 && index < mapping.extents[dim]) return;
  throw Error("index " + to_string(index) + " is outside dimension " + to_string(dim) +
              " of shape " + to_string(shape_of(mapping)));
}

Index range_length(const Mapping& parent, int dim, const Slice& slice) {
  const Index extent = parent.extents[dim];
  const bool fits = slice.step > 0
                        ? 0 <= slice.first && slice.first <= slice.last && slice.last <= extent
                        : -1 <= slice.last && slice.last <= slice.first && slice.first < extent;
  if (slice.step == 0 || !fits) {
    throw Error("slice " + to_string(slice.first) + ":" + to_string(slice.last) + " with step " +
                to_string(slice.step) + " does not fit dimension " + to_string(dim) + " of shape " +
                to_string(shape_of(parent)));
  }
  if (slice.first == slice.last) return 0;
  return (slice.last - slice.first - (slice.step > 0 ? 1 : -1)) / slice.step + 1;
}

}  // namespace

Mapping dense_mapping(const Shape& shape) {
  Mapping mapping{.rank = shape.rank(), .size = 1};
  Index stride = 1;
  for (int dim = shape.rank() - 1; dim >= 0; --dim) {
    mapping.extents[dim] = shape[dim];
    mapping.strides[dim] = stride;
    if (__builtin_mul_overflow(stride, std::max<Index>(shape[dim], 1), &stride)) refuse_size(shape);
    mapping.size *= shape[dim];
  }
  return mapping;
}

Mapping strided_mapping(const Shape& shape, const Strides& strides) {
  if (std::ssize(strides) != shape.rank()) {
    throw Error("shape " + to_string(shape) + " needs " + to_string(shape.rank()) +
                " strides, but got " + to_string(strides.size()));
  }
  Mapping mapping = dense_mapping(shape);
  for (int dim = 0; dim < shape.rank(); ++dim) {
    const bool matters = mapping.size > 0 && shape[dim] > 1;
    if (matters && strides[dim] != mapping.strides[dim]) mapping.dense = false;
    mapping.strides[dim] = strides[dim];
  }
  return mapping;
}

Shape shape_of(const Mapping& mapping) {
  Shape shape;
  for (int dim = 0; dim < mapping.rank; ++dim) shape.append(mapping.extents[dim]);
  return shape;
}

namespace detail {

Window sliced(const Mapping& parent, const std::vector<Slice>& slices) {
  if (std::ssize(slices) > parent.rank) {
    throw Error("got " + to_string(slices.size()) + " slices for shape " +
                to_string(shape_of(parent)) + "; a range has braces of its own, as in {{0, 2}}");
  }
  Shape shape;
  Strides strides;
  Index offset = 0;
  for (int dim = 0; dim < parent.rank; ++dim) {
    Slice slice = dim < std::ssize(slices) ? slices[dim] : Slice();
    if (slice.kind == Slice::Kind::all) slice = Slice(0, parent.extents[dim]);
    if (slice.kind == Slice::Kind::index) {
      require_index(parent, dim, slice.first);
    } else {
      const Index length = range_length(parent, dim, slice);
      shape.append(length);
      strides.push_back(parent.strides[dim] * (length > 1 ? slice.step : 1));
    }
    offset += slice.first * parent.strides[dim];
  }
  const Mapping mapping = strided_mapping(shape, strides);
  return {mapping.size == 0 ? 0 : offset, mapping};
}

Mapping reshaped(const Mapping& parent, const Shape& shape) {
  const Mapping dense = dense_mapping(shape);
  if (dense.size != parent.size) {
    throw Error("cannot reshape " + to_string(shape_of(parent)) + " to " + to_string(shape) +
                ": the sizes differ");
  }
  if (parent.dense) return dense;

  // From the inside out, each new dimension takes its share of a run of evenly spaced elements.
  Strides strides(shape.rank());
  int next = parent.rank - 1;
  Index run = 1;
  Index stride = 1;
  for (int dim = shape.rank() - 1; dim >= 0; --dim) {
    for (; run % shape[dim] != 0; --next) {
      if (parent.extents[next] == 1) continue;
      if (run == 1) stride = parent.strides[next];
      if (parent.strides[next] != stride * run) {
        throw Error("cannot reshape " + describe_layout(parent) + " to " + to_string(shape) +
                    " without a copy; clone it first");
      }
      run *= parent.extents[next];
    }
    strides[dim] = stride;
    stride *= shape[dim];
    run /= shape[dim];
  }
  return strided_mapping(shape, strides);
}

Mapping permuted(const Mapping& parent, const std::vector<int>& order) {
  std::vector<int> dims(parent.rank);
  std::iota(dims.begin(), dims.end(), 0);
  if (!std::is_permutation(order.begin(), order.end(), dims.begin(), dims.end())) {
    throw Error("a permutation of shape " + to_string(shape_of(parent)) + " names each of its " +
                to_string(parent.rank) + " dimensions once, counting from 0");
  }
  Shape shape;
  Strides strides;
  for (const int dim : order) {
    shape.append(parent.extents[dim]);
    strides.push_back(parent.strides[dim]);
  }
  return strided_mapping(shape, strides);
}

Index checked_offset(const Mapping& mapping, std::initializer_list<Index> indices) {
  require_rank(mapping, static_cast<int>(indices.size()), "this element access");
  Index offset = 0;
  int dim = 0;
  for (const Index index : indices) {
    require_index(mapping, dim, index);
    offset += index * mapping.strides[dim++];
  }
  return offset;
}

Index byte_size(const Mapping& mapping, Index element_bytes) {
  Index bytes = 0;
  if (__builtin_mul_overflow(mapping.size, element_bytes, &bytes)) refuse_size(shape_of(mapping));
  return bytes;
}

void require_rank(const Mapping& mapping, int rank, const char* what) {
  if (mapping.rank == rank) return;
  throw Error(std::string(what) + " needs rank " + to_string(rank) + ", but the shape is " +
              to_string(shape_of(mapping)));
}

void require_dim(const Mapping& mapping, int dim, const char* what) {
  if (dim >= 0 && dim < mapping.rank) return;
  throw Error(std::string(what) + ": shape " + to_string(shape_of(mapping)) + " has no dimension " +
              to_string(dim) + "; dimensions count from 0");
}

}  // namespace detail
}  // namespace gpukit
