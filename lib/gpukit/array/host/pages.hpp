// Large host arrays, which come straight from the system as pages of zeros.
#pragma once

#include <memory>

#include "gpukit/array/host/pool.hpp"

namespace gpukit::host {

/// `malloc` recycles smaller blocks, whose pages are already there, and maps these afresh anyway.
inline constexpr Index least_mapped_bytes = Index{32} << 20;

/// Untouched zeros that start on a huge page, and ask for such pages. Throws `Error` if the system
/// refuses.
std::shared_ptr<void> map_pages(Index bytes);

/// Makes each page of such zeros resident, from the thread that kernels will give it to.
void touch_pages(const Pool& pool, const char* label, void* data, Index bytes);

}  // namespace gpukit::host
