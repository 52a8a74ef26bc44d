// Judges runs that were not made in alternation, allowing for the drift between them.
#pragma once

#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/judge/run_times.hpp"

namespace gpukit {

/// One case in two runs.
struct UnpairedCase {
  const Result* before = nullptr;
  const Result* after = nullptr;
  double threshold = default_threshold;
  std::vector<double> earlier_best_s = {};  ///< In other runs of the old code, oldest first.
};

/// Those of the side that has fewer.
std::size_t rounds_of(const UnpairedCase& unpaired);

/// Whether there are rounds or earlier runs enough for any slowdown to be significant.
bool shows_its_noise(const UnpairedCase& unpaired);

/// One verdict for each case. `assumed_drift` is how far the best times of two runs of the same
/// code are taken to be able to differ, until earlier runs say otherwise. A case that does not show
/// its noise is `inconclusive`, with no interval.
std::vector<ComparedCase> judge_unpaired(const std::vector<UnpairedCase>& cases,
                                         double assumed_drift);

}  // namespace gpukit
