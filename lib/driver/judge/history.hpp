// The judgement of `history`: the changes in a series of runs, and whether they fail the job.
#pragma once

#include "driver/documents/history.hpp"
#include "driver/judge/thresholds.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

struct HistoryRules {
  Thresholds thresholds;
  int recent = 10;  ///< A slowdown within this many of a case's newest runs fails the job.
  RunOrder order = RunOrder::commit;
};

/// `warnings` are those from reading the files, and come first in the history's own. One with
/// the code `unjudged` says that the newest runs could not be judged, and keeps the job from
/// passing.
History judge_history(const Archive& archive, const HistoryRules& rules,
                      std::vector<Warning> warnings = {});

}  // namespace gpukit
