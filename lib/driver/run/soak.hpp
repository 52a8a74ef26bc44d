// Checks randomly drawn cases until the time is up, and narrows down what fails.
#pragma once

#include "driver/run/rounds.hpp"

namespace gpukit {

/// Fills in `soak` and `complete`. The results are one case that ran for each workload and backend,
/// and one, shrunk, for each kind of failure. `on_result` also gets a failure as it was first
/// drawn.
void soak_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
               double duration_s, Report& report);

/// After `run_plan` has checked the cases: tries each of the users' workloads at awkward shapes and
/// thread counts. It adds what fails, shrunk, to the results, and its counts to `soak`. A table's
/// failing rows are shrunk in their places.
void search_plan(const Plan& plan, const WorkerSet& workers, RunOptions options,
                 double seconds_each, Report& report);

}  // namespace gpukit
