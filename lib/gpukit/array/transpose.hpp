// Transposes a matrix tile by tile, so that both the reads and the writes are of whole lines.
#pragma once

#include "gpukit/array/detail/dispatch.hpp"
#include "gpukit/array/team.hpp"

namespace gpukit {
namespace detail {

template <class T, class Exec>
struct TransposeTiles {
  static constexpr int side = sizeof(T) <= 16 ? 32 : 4;
  /// The spare column keeps a tile's columns out of one bank of a GPU's local memory.
  static constexpr int pitch = side + 1;

  MatrixSpan<T> out;
  MatrixSpan<const T> in;
  Index tiles_across;

  GPUKIT_FUNCTION void operator()(const Team<Exec>& team) const {
    const auto tile = team.template local<T>(side, pitch);
    const Index top = team.index() / tiles_across * side;
    const Index left = team.index() % tiles_across * side;
    const auto inside = [&](int row, int column) {
      return top + row < in.extent(0) && left + column < in.extent(1);
    };
    team.for_each(side * side, [&](int i) {
      const int row = i / side;
      const int column = i % side;
      if (inside(row, column)) tile(row, column) = in(top + row, left + column);
    });
    team.barrier();
    team.for_each(side * side, [&](int i) {
      const int row = i % side;
      const int column = i / side;
      if (inside(row, column)) out(left + column, top + row) = tile(row, column);
    });
  }
};

/// The matrix with rows and columns swapped.
inline Mapping transposed(const Mapping& matrix) {
  Mapping result = matrix;
  std::swap(result.extents[0], result.extents[1]);
  std::swap(result.strides[0], result.strides[1]);
  result.dense = matrix.size == 0;
  return result;
}

/// `operands` are the output, and the input with rows and columns swapped.
template <class T, class Exec>
void transpose_by_teams(const Exec& exec, const char* label, const Span<T>& out,
                        std::span<Operand> operands) {
  using Tiles = TransposeTiles<T, Exec>;
  with_element_plan(exec, label, operands, {}, [&](const ElementPlan&) {
    const MatrixSpan<const T> in(reinterpret_cast<const T*>(operands[1].data),
                                 transposed(*operands[1].mapping), operands[1].memory);
    const Index across = portable::divide_up(in.extent(1), Tiles::side);
    for_each_team(exec, label, across * portable::divide_up(in.extent(0), Tiles::side),
                  local_bytes<T>(Tiles::side * Tiles::pitch), Tiles{out, in, across});
    last_path = KernelPath::portable_strided;
  });
}

}  // namespace detail

/// out(j, i) = in(i, j). It does not wait, and the two may overlap.
template <ExecutionSpace Exec, ArrayLike Out, ArrayLike In>
void transpose(const Exec& exec, const Out& out, const In& in) {
  using T = ValueOf<Out>;
  static_assert(std::is_same_v<T, ValueOf<In>>, "gpukit::transpose needs equal element types");
  const char* label = "gpukit::transpose";
  detail::require_rank(in.mapping(), 2, label);
  const auto turned = Span<const T>(in).window(0, detail::transposed(in.mapping()));
  detail::Operand operands[] = {detail::output(out), detail::input(turned)};
  if (is_host_backend<Exec> && detail::shortcuts_allowed()) {
    return detail::copy_within(exec, operands[0], operands[1], label);
  }

  if constexpr (portable::serves<Exec>) detail::transpose_by_teams<T>(exec, label, out, operands);
}

}  // namespace gpukit
