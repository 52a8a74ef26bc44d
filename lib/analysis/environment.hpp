// How the machines and builds behind two sets of timings differ.
#pragma once

#include <vector>

#include "gpukit/documents/comparison.hpp"
#include "gpukit/documents/report.hpp"

namespace gpukit {

/// In order of field. Dates and paths, which always differ, are left out.
std::vector<EnvironmentDifference> environment_differences(const Context& old_context,
                                                           const Context& new_context);

/// False if the processor, its usable cores or the device of a backend is known to differ.
bool same_hardware(const Context& a, const Context& b);

}  // namespace gpukit
