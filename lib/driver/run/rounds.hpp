// Runs a plan: checks every case, and times them all in turn, round after round.
#pragma once

#include <functional>
#include <string>

#include "driver/documents/report.hpp"
#include "driver/run/scheduler.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

struct RunOptions {
  bool timed = true;     ///< Otherwise there is one round, which only checks.
  std::string dump_dir;  ///< Gets a folder of arrays for each case, unless it is empty.

  OpenSource open_source;  ///< In place of the workers, if it is set.
  ShowProgress show_progress;
  /// Called after each round of each case, with its figures so far and that round's samples.
  std::function<void(const Result&)> on_result;
};

/// Fills in the results, ceilings and `complete`, and adds to the warnings. After an interrupt,
/// the results are the cases that had finished a round.
void run_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
              Report& report);

/// Sets `complete`, and warns of an interrupt or of a worker that ended badly.
void close_run(const Scheduler& scheduler, Report& report);

}  // namespace gpukit
