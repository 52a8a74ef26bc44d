// How a plain kernel's work items reach the elements of their operands.
//
// Each walk calls `body(index, carried..., elements...)`, where `index` is the row-major position.
#pragma once

#include <utility>

#include "gpukit/backend/buffer.hpp"
#include "workloads/arrays/grid.hpp"

namespace gpukit::plain {

/// A walk inherits one for each operand, since kernels cannot use `std::tuple`.
template <std::size_t K, class View>
struct Slot {
  View view;
};

template <std::size_t K, class View>
KOKKOS_FORCEINLINE_FUNCTION const View& view_of(const Slot<K, View>& slot) {
  return slot.view;
}

template <class Numbers, class... Views>
struct FlatWalk;

/// One item for each element of contiguous operands.
template <std::size_t... K, class... Views>
struct FlatWalk<std::index_sequence<K...>, Views...> : Slot<K, Views>... {
  Index items;

  FlatWalk(const Grid& grid, const Views&... views)
      : Slot<K, Views>{views}..., items(grid.columns) {}

  template <class Body, class... Carried>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Index i, const Body& body, Carried&... carried) const {
    body(i, carried..., view_of<K>(*this)(i)...);
  }
};

template <class Numbers, class... Views>
struct RowWalk;

/// One item for each piece of a row, which it loops over. The rank is known only at run time.
template <std::size_t... K, class... Views>
struct RowWalk<std::index_sequence<K...>, Views...> : Slot<K, Views>... {
  Grid grid;
  Index piece;
  Index pieces_per_row;
  Index items;

  RowWalk(const Grid& nest, Index longest_piece, const Views&... views)
      : Slot<K, Views>{views}...,
        grid(nest),
        piece(longest_piece),
        pieces_per_row(nest.columns > piece ? (nest.columns + piece - 1) / piece : 1),
        items(nest.rows * pieces_per_row) {}

  template <class Body, class... Carried>
  KOKKOS_INLINE_FUNCTION void visit(Index item, const Body& body, Carried&... carried) const {
    const Index row = item / pieces_per_row;
    Index starts[sizeof...(K)] = {};
    Index rest = row;
    for (int dim = grid.rank - 2; dim >= 0; --dim) {
      const Index position = dim == 0 ? rest : rest % grid.extents[dim];
      rest = dim == 0 ? 0 : rest / grid.extents[dim];
      ((starts[K] += position * grid.strides[K][dim]), ...);
    }
    const Index steps[] = {grid.strides[K][grid.rank - 1]...};
    const Index first = item % pieces_per_row * piece;
    const Index end = first + piece < grid.columns ? first + piece : grid.columns;
    const Index row_index = row * grid.columns;
    for (Index j = first; j < end; ++j) {
      body(row_index + j, carried..., view_of<K>(*this)(starts[K] + j * steps[K])...);
    }
  }
};

template <class Exec, class... T>
using FlatWalkOf = FlatWalk<std::index_sequence_for<T...>, typename Buffer<Exec, T>::View...>;

template <class Exec, class... T>
using RowWalkOf = RowWalk<std::index_sequence_for<T...>, typename Buffer<Exec, T>::View...>;

/// Calls `use(walk, path)` with the walk that suits the operands.
template <class Use, class Exec, class... T>
void with_walk(const Use& use, const Buffer<Exec, T>&... operands) {
  const Grid grid = merged_grid({&operands.placement()...});
  if (grid.is_flat) return use(FlatWalkOf<Exec, T...>(grid, operands.view()...), "range");
  // A GPU wants neighbouring threads on neighbouring elements, and a CPU a loop to vectorise.
  const Index piece = is_host_backend<Exec> ? 1024 : 1;
  use(RowWalkOf<Exec, T...>(grid, piece, operands.view()...), "range-rows");
}

/// One item for each whole line along `dim`.
template <class Exec, class... T>
RowWalkOf<Exec, T...> line_walk(int dim, const Buffer<Exec, T>&... operands) {
  const Grid grid = line_grid({&operands.placement()...}, dim);
  return {grid, grid.columns, operands.view()...};
}

}  // namespace gpukit::plain
