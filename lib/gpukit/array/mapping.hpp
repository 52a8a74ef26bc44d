// How indices map to memory, and the mappings of slices, reshapes and permutations.
#pragma once

#include <initializer_list>
#include <vector>

#include "gpukit/array/shape.hpp"

namespace gpukit {

/// Plain data, so that kernels can read it. Entries past the rank are 0. The functions below fill
/// it in, and throw `Error` when they cannot.
struct Mapping {
  int rank = 1;
  bool dense = true;  ///< Row-major without gaps.
  Index size = 0;
  Index extents[max_rank] = {};
  Index strides[max_rank] = {};
};

Mapping dense_mapping(const Shape& shape);
Mapping strided_mapping(const Shape& shape, const Strides& strides);
Shape shape_of(const Mapping& mapping);

/// What to keep of one dimension.
struct Slice {
  /// One index; the dimension is dropped.
  Slice(Index index) : kind(Kind::index), first(index) {}

  /// From `first` up to but without `last`. Backwards over n elements is `{n - 1, -1, -1}`.
  Slice(Index from, Index to, Index by = 1) : kind(Kind::range), first(from), last(to), step(by) {}

  /// Everything.
  Slice() = default;

  enum class Kind { all, index, range };
  Kind kind = Kind::all;
  Index first = 0;
  Index last = 0;
  Index step = 1;
};

namespace detail {

struct Window {
  Index offset = 0;
  Mapping mapping;
};

Window sliced(const Mapping& parent, const std::vector<Slice>& slices);
Mapping reshaped(const Mapping& parent, const Shape& shape);
Mapping permuted(const Mapping& parent, const std::vector<int>& order);

/// The offset of one element, after checking the indices.
Index checked_offset(const Mapping& mapping, std::initializer_list<Index> indices);

/// The size of the dense array, unless it overflows.
Index byte_size(const Mapping& mapping, Index element_bytes);

void require_rank(const Mapping& mapping, int rank, const char* what);
void require_dim(const Mapping& mapping, int dim, const char* what);

}  // namespace detail
}  // namespace gpukit
