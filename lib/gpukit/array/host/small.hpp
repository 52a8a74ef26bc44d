// Lays out operations on small matrices, whose work would take less time than a plan.
//
// Each function returns false for anything that needs a plan or an error.
#pragma once

#include <span>

#include "gpukit/array/host/elements.hpp"

namespace gpukit::host {

using detail::Operand;

/// Runs the kernel. With `stretch`, inputs broadcast to the output.
bool run_small_matrix(std::span<const Operand> operands, bool stretch, const ElementKernel& kernel);

/// The lines of a reduction or a scan. Strides are in bytes, one for each operand.
struct SmallLines {
  Index lanes;
  Index length;
  bool joined;  ///< The lanes are the rows of one line, over the whole matrix.
  Index lane_strides[detail::max_operands];
  Index steps[detail::max_operands];
};

bool lay_out_small_lines(std::span<const Operand> operands, int dim, bool scans, SmallLines& lines);

}  // namespace gpukit::host
