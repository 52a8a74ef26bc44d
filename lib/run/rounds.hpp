// Runs a plan: checks every case, and times them all in turn, round after round.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "gpukit/documents/report.hpp"
#include "gpukit/plan/plan.hpp"
#include "gpukit/run/worker_set.hpp"

namespace gpukit {

struct RunOptions {
  bool timed = true;     ///< Otherwise there is one round, which only checks.
  std::string dump_dir;  ///< Gets a folder of arrays for each case, unless it is empty.

  /// Called before each request, with the share of the work that is thought to be done.
  std::function<void(double fraction, int round, std::string_view id)> on_start;
  /// Called after each round of each case, with its result so far.
  std::function<void(const Result&)> on_result;
};

/// Fills in the results, ceilings and `complete`, and adds to the warnings. After an interrupt,
/// the results are the cases that had finished a round.
void run_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
              Report& report);

}  // namespace gpukit
