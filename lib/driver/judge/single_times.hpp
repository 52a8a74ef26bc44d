// Judges a run that timed each case only once or twice, against earlier runs.
#pragma once

#include <vector>

#include "driver/judge/drift.hpp"

namespace gpukit {

struct SingleTime {
  UnpairedCase times;             ///< It has at least two earlier runs.
  std::vector<std::size_t> runs;  ///< A number for each of them, ascending, that all cases share.
};

/// One verdict for each case. They must come in the order in which they ran.
std::vector<ComparedCase> judge_single_times(const std::vector<SingleTime>& cases,
                                             double assumed_drift);

}  // namespace gpukit
