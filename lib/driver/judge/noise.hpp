// The model of noise between stored runs, which `history` and `compare` share.
//
// The logarithm of a case's time is a level, plus what it shares with other cases of the same run,
// plus noise of its own, with rare large blips.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "driver/judge/steps.hpp"

namespace gpukit {

/// One case, in the runs of one program on one kind of machine.
struct Series {
  std::vector<std::size_t> runs;  ///< Ascending. A case need not be in every run.
  std::vector<double> logs;       ///< Of its time in each.
};

struct Levels {
  Cuts cuts;
  std::vector<double> logs;  ///< The series without the noise that it shares.
  double noise = 0;          ///< The deviation of those from their levels.
};

/// The levels of each series of one set of runs. `all_series` share the chance of a false cut.
std::vector<Levels> fit_levels(std::span<const Series> series, std::size_t all_series);

/// Each value less the median of its level.
std::vector<double> residuals_of(std::span<const double> logs, const Cuts& cuts);

/// The standard deviation of values around 0, by their median size, so that blips do not count.
double robust_deviation(std::vector<double> residuals);

/// The same from neighbours' differences, so that steps and creep do not count either.
double run_to_run_deviation(std::span<const double> logs);

/// The median of the values nearest to one side of `cut`.
double level_before(std::span<const double> logs, std::size_t cut);
double level_after(std::span<const double> logs, std::size_t cut);

/// What the median case did in each run, from the residuals of all. 0 where no case was run.
std::vector<double> median_by_run(std::span<const Series> residuals);

/// With fewer cases than this, their median says too little about a run.
inline constexpr std::size_t min_cases_for_run_noise = 5;

}  // namespace gpukit
