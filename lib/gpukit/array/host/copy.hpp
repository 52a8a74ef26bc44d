// Host copies, for elements of any size.
#pragma once

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/host/pool.hpp"

namespace gpukit::host {

/// From operand 1 to operand 0.
void copy_block(const detail::Block& block, int element_bytes);

/// As `run_small_matrix`, unless both are dense or start at one place.
bool copy_small_matrix(std::span<const detail::Operand, 2> operands);

void copy(const Pool& pool, const detail::ElementPlan& plan);

}  // namespace gpukit::host
