// Host copies, for elements of any size.
#pragma once

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/host/pool.hpp"

namespace gpukit::host {

/// From operand 1 to operand 0.
void copy_block(const detail::Block& block, int element_bytes);

void copy(const Pool& pool, const detail::ElementPlan& plan);

}  // namespace gpukit::host
