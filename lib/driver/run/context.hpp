// Describes the machine and the workers, for a report and for `info`.
#pragma once

#include <vector>

#include "driver/documents/report.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

Context describe_context(const WorkerSet& workers);

/// That a rank shares its cores or its card, or cannot be sure that it does not.
std::vector<Warning> placement_warnings(const JobPlacement& placement);

/// Those, and what else would make timings less trustworthy, as far as it shows before any case
/// runs. The workers report what shows only while one runs.
std::vector<Warning> timing_warnings(const WorkerSet& workers);

}  // namespace gpukit
