// Where a working set fits, and at which sizes its ceiling has to be measured.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

/// `L1`, `L2`, `L3` or `memory`.
std::string cache_level_of(std::int64_t working_set_bytes, const std::vector<Cache>& caches);

/// For each working set, the one whose ceiling stands for it. Those within one cache level and one
/// power of two share the smallest among them, as do all from four times the last cache up. Half
/// the first cache is the least, since below it the launch is measured and not the bandwidth.
std::vector<std::int64_t> ceiling_working_sets(const std::vector<std::int64_t>& working_sets,
                                               const std::vector<Cache>& caches);

}  // namespace gpukit
