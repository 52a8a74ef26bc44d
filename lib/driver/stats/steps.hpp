// Finds the runs at which one case's time moved to another level.
#pragma once

#include <optional>

#include "driver/stats/levels.hpp"

namespace gpukit {

/// Proves steps in any of a job's series, which share the chance of a false one.
class StepSearch {
 public:
  explicit StepSearch(std::size_t series);

  /// Adds the cuts that can be proved within the levels of those that are known.
  void add_cuts(Logs logs, Cuts& cuts) const;

  /// The step that would be found about four times in five, if it came halfway through a series.
  [[nodiscard]] double detectable_step(std::size_t runs, double noise) const;

 private:
  [[nodiscard]] double hurdle(std::size_t runs, std::size_t looks) const;
  void add_rank_cuts(Logs logs, Stretch level, Cuts& cuts) const;

  std::size_t series_;
  double jump_deviations_;
};

/// Adds a cut from `from` on, where the time has been `far_slower_alone` and no cut says so.
/// Nothing proves it.
std::optional<std::size_t> add_far_cut(Logs logs, std::size_t from, Cuts& cuts);

/// How a case has wandered: the size of a move that it makes both ways, and the level that it rises
/// to. Both are logarithms.
struct Habit {
  double move = 0;
  double top = 0;
};

std::optional<Habit> habit_of(Logs logs);

}  // namespace gpukit
