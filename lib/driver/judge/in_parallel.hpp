// Spreads independent pieces of work over a few threads.
#pragma once

#include <cstddef>
#include <functional>

namespace gpukit {

/// Calls `work` for each number below `count`, and throws what any of the calls threw.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace gpukit
