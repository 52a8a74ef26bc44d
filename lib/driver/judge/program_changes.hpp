// The series of one program, their changes, and which of those fail the job.
#pragma once

#include "driver/documents/history.hpp"
#include "driver/judge/history.hpp"
#include "driver/stats/steps.hpp"

namespace gpukit {

/// A change's `track` counts among these tracks.
struct ProgramChanges {
  std::vector<Track> tracks;
  std::vector<Change> changes;
  std::vector<Warning> warnings;
};

/// Nothing of a retired program is current.
ProgramChanges changes_of_program(const Archive& archive, const Program& program, bool is_retired,
                                  const HistoryRules& rules, const StepSearch& search);

}  // namespace gpukit
