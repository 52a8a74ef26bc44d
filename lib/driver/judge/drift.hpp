// Judges runs that were not made in alternation, allowing for the drift between them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/judge/run_times.hpp"

namespace gpukit {

/// One case in two runs, in seconds.
struct UnpairedCase {
  std::string id;
  double threshold = default_threshold;
  std::vector<double> old_rounds;
  std::vector<double> new_rounds;
  double old_best_s = 0;  ///< What the case takes when nothing disturbs it, as is `new_best_s`.
  double new_best_s = 0;
  std::vector<RunTimes> earlier_runs = {};   ///< Other runs of the old code.
  std::optional<Estimate> old_summary = {};  ///< Of the logarithm, where a file lists no rounds.
  std::optional<Estimate> new_summary = {};
};

/// Those of the side that has fewer.
std::size_t rounds_of(const UnpairedCase& unpaired);

/// A machine that is said to drift this little has no busy spells, so its medians are trusted
/// alone.
constexpr bool is_quiet_machine(double assumed_drift) { return assumed_drift <= 0.05; }

/// Whether there are rounds or earlier runs enough for any slowdown to be significant.
bool shows_its_noise(const UnpairedCase& unpaired);

/// One verdict for each case. `assumed_drift` is how far the best times of two runs of the same
/// code are taken to be able to differ, until earlier runs say otherwise. A case that does not show
/// its noise is `inconclusive`, with no interval.
std::vector<ComparedCase> judge_unpaired(const std::vector<UnpairedCase>& cases,
                                         double assumed_drift);

}  // namespace gpukit
