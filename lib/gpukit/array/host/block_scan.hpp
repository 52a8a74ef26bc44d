// Scans one long line on several threads, and reads it from memory only once.
#pragma once

#include "gpukit/array/host/lines.hpp"

namespace gpukit::host {

/// Of the input. Two such blocks fit in any second-level cache.
inline constexpr Index scan_block_bytes = 64 << 10;

/// For a flat plan that is not in place, and a vector kernel. The output is streamed. The result
/// does not depend on the number of chunks, or on the order in which they run. Returns whether the
/// kernel's `agree` held at the end of every block.
bool scan_in_blocks(const Pool& pool, int chunks, const LinePlan& plan, const LineKernel& kernel);

}  // namespace gpukit::host
