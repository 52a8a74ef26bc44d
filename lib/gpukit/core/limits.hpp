// Limits that the library and the command line share.
#pragma once

namespace gpukit {

inline constexpr int max_rank = 6;

}  // namespace gpukit
