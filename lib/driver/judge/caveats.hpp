// What the verdicts of a comparison do not show: code placement, and cases that were not selected.
#pragma once

#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

/// A clause for the evidence, if a case changed and a side is not known to have a stable layout.
std::string layout_caveat(const Comparison& comparison, const Context& old_context,
                          const Context& new_context);

/// A change that drops a workload may drop it from the suite too, and then no case is `missing`.
void warn_of_dropped_offers(Comparison& comparison, const std::vector<WorkloadInfo>& old_workloads,
                            const std::vector<WorkloadInfo>& new_workloads);

}  // namespace gpukit
