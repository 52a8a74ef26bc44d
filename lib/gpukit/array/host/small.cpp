// Checks and lays out small matrices in a few comparisons.
#include "gpukit/array/host/small.hpp"

#include <cstdint>

#include "gpukit/array/host/packed.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::host {
namespace {

/// Beyond these, a vector kernel wins back its plan.
constexpr Index most_small_elements = 4096;
constexpr Index most_scalar_elements = 64;

/// An operand of rank 2 or less as a matrix, with strides in bytes.
struct AsMatrix {
  Index rows;
  Index columns;
  Index row_stride;
  Index stride;
  std::uintptr_t begin;
  std::uintptr_t end;

  explicit AsMatrix(const Operand& operand) {
    const Mapping& mapping = *operand.mapping;
    const int last = mapping.rank == 2 ? 1 : 0;
    rows = last == 1 ? mapping.extents[0] : 1;
    columns = mapping.rank == 0 ? 1 : mapping.extents[last];
    row_stride = rows == 1 ? 0 : mapping.strides[0] * operand.element_bytes;
    stride = columns == 1 ? 0 : mapping.strides[last] * operand.element_bytes;
    begin = reinterpret_cast<std::uintptr_t>(operand.data);
    end = begin + (rows - 1) * row_stride + (columns - 1) * stride + operand.element_bytes;
  }

  bool runs_forwards() const { return row_stride >= 0 && stride >= 0; }
  bool is_apart_from(const AsMatrix& other) const {
    return end <= other.begin || other.end <= begin;
  }

  bool is_row_major() const {
    return (columns == 1 || stride > 0) && (rows == 1 || row_stride > (columns - 1) * stride);
  }
  bool operator==(const AsMatrix&) const = default;
};

bool is_host_matrix(const Operand& operand) {
  return operand.mapping->rank <= 2 && !operand.memory.of_gpu;
}

bool is_small(const Operand& operand, Index most) {
  return operand.mapping->size > 0 && operand.mapping->size <= most && is_host_matrix(operand);
}

}  // namespace

bool run_small_matrix(std::span<const Operand> operands, bool stretch,
                      const ElementKernel& kernel) {
  if (!is_small(operands[0], most_small_elements)) return false;
  const AsMatrix out(operands[0]);
  if (!out.is_row_major()) return false;

  char* start[detail::max_operands];
  Index row_strides[detail::max_operands];
  Index strides[detail::max_operands];
  int sizes[detail::max_operands];
  start[0] = operands[0].data;
  sizes[0] = operands[0].element_bytes;
  row_strides[0] = out.row_stride;
  strides[0] = out.stride;
  bool adjacent = out.stride == operands[0].element_bytes;
  for (std::size_t k = 1; k < operands.size(); ++k) {
    const int missing_rank = operands[0].mapping->rank - operands[k].mapping->rank;
    if (!is_host_matrix(operands[k]) || missing_rank < 0) return false;
    const AsMatrix in(operands[k]);
    const bool fits = stretch
                          ? (in.rows == out.rows || in.rows == 1) &&
                                (in.columns == out.columns || in.columns == 1)
                          : missing_rank == 0 && in.rows == out.rows && in.columns == out.columns;
    if (!fits || !in.runs_forwards() || !(in.is_apart_from(out) || in == out)) return false;
    start[k] = operands[k].data;
    sizes[k] = operands[k].element_bytes;
    row_strides[k] = in.row_stride;
    strides[k] = in.stride;
    adjacent = adjacent && in.stride == operands[k].element_bytes;
  }

  const Block block{start, 0, out.rows, out.columns, row_strides, strides};
  if (pays_to_pack(kernel)) {
    if (out.columns > longest_packed_row) return false;
    run_packed(block, static_cast<int>(operands.size()), sizes, kernel);
    detail::last_path = KernelPath::simd_rows;
  } else if (adjacent && kernel.has_short_rows && out.columns >= shortest_vector_row) {
    if (out.columns >= shortest_direct_row) return false;
    kernel.short_rows(block);
    detail::last_path = KernelPath::host_rows;
  } else {
    if (out.rows * out.columns > most_scalar_elements) return false;
    kernel.strided(block);
    detail::last_path = KernelPath::host_strided;
  }
  return true;
}

bool lay_out_small_lines(std::span<const Operand> operands, int dim, bool scans,
                         SmallLines& lines) {
  const Mapping& shape = *operands[1].mapping;
  if (shape.rank != 2 || !is_small(operands[1], most_scalar_elements) ||
      !is_host_matrix(operands[0]) || (dim != all_dims && dim != 0 && dim != 1)) {
    return false;
  }
  const int along = dim == 0 ? 0 : 1;
  lines.lanes = shape.extents[1 - along];
  lines.length = shape.extents[along];
  lines.joined = dim == all_dims;
  const auto take = [&](std::size_t k, const AsMatrix& matrix) {
    lines.lane_strides[k] = along == 0 ? matrix.stride : matrix.row_stride;
    lines.steps[k] = along == 0 ? matrix.row_stride : matrix.stride;
    return operands[k].mapping->rank == 2 && matrix.rows == shape.extents[0] &&
           matrix.columns == shape.extents[1];
  };

  const AsMatrix out(operands[0]);
  if (!out.is_row_major()) return false;
  if (scans) {
    if (!take(0, out)) return false;
  } else {
    if (out.rows != 1 || out.columns != (lines.joined ? 1 : lines.lanes)) return false;
    if (operands[0].mapping->rank != 1 && !lines.joined) return false;
    lines.lane_strides[0] = out.stride;
    lines.steps[0] = 0;
  }
  for (std::size_t k = 1; k < operands.size(); ++k) {
    if (!is_host_matrix(operands[k])) return false;
    const AsMatrix in(operands[k]);
    if (!take(k, in) || !in.runs_forwards() || !in.is_apart_from(out)) return false;
  }
  return true;
}

}  // namespace gpukit::host
