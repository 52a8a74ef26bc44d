// The tables of a run's results.
#pragma once

#include <string>

#include "gpukit/report/description.hpp"

namespace gpukit {

/// A row for each case, with `tuned` under its `plain`. `brief` leaves out those with no timing.
Table case_table(const Report& report, Detail detail);

/// A row for each workload, with its cases counted by how they ended.
Table workload_table(const Report& report);

/// A row for each planted fault of `selftest`, with the check that caught it.
Table fault_table(const Report& report);

/// A case that was read from Google Benchmark's JSON has only its name.
bool has_axes(const Case& spec);

/// The backend, and the thread count where the case sets one: `openmp, 4 threads`.
std::string backend_label(const Case& spec);

/// The layout, memory kind and parameters that are not the defaults: `pitched alpha=2`.
std::string options_text(const Case& spec);

}  // namespace gpukit
