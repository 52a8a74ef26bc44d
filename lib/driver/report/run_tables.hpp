// The tables of a run's results.
#pragma once

#include <vector>

#include "driver/judge/rivals.hpp"
#include "driver/report/description.hpp"

namespace gpukit {

/// By backend, and then in the order of the run.
std::vector<Rivals> in_reading_order(std::vector<Rivals> sets);

/// A row for each case, under its baseline. `brief` leaves out those with no timing.
Table case_table(const std::vector<Rivals>& sets, const Context& context, Detail detail);

/// A row for each set of rivals, with its winner or those that noise cannot tell apart. A set of
/// only `plain` and `tuned` has none, since its speed-up says as much.
Table fastest_table(const std::vector<Rivals>& sets, Detail detail);

/// A row for each ceiling in a GPU's own memory, with its share of the card's rated peak.
Table peak_table(const std::vector<Ceiling>& ceilings);

/// A row for each workload, with its cases counted by how they ended.
Table workload_table(const Report& report);

/// A row for each workload and backend, with what was drawn and how much of it failed.
Table soak_table(const Soak& soak);

/// A row for each planted fault of `selftest`, with the check that caught it.
Table fault_table(const Report& report);

}  // namespace gpukit
