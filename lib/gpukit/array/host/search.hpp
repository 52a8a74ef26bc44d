// Schedules a host `findall`: threads mark their chunks, and then list the marks.
#pragma once

#include <cstdint>

#include "gpukit/array/detail/plan.hpp"
#include "gpukit/array/host/pool.hpp"

namespace gpukit::host {

/// Sets one bit for each selected position of the range, from bit 0 of `marks`, and counts them.
using Marker = FunctionRef<Index(std::uint64_t* marks, Range range)>;

void run_search(const Pool& pool, const detail::ElementPlan& plan, int cost, Marker mark,
                FunctionRef<Index*(Index)> allocate);

/// A `Marker` for any predicate and strides. `test` writes 0 or 1 for each element of a block.
Index mark_by_flags(const detail::ElementPlan& plan, std::uint64_t* marks, Range range,
                    FunctionRef<void(const detail::Block&, std::uint8_t* flags)> test);

}  // namespace gpukit::host
