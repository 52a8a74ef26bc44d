// Tells the cuts in one series apart as steps and creep, and measures them.
#pragma once

#include <cstddef>
#include <vector>

#include "driver/judge/noise.hpp"

namespace gpukit {

/// Runs are counted within the series, and levels are logarithms.
struct Shift {
  std::size_t first = 0;  ///< The first run that shows it.
  std::size_t last = 0;   ///< The first that shows all of it, which for a step is `first`.
  double before = 0;
  double after = 0;
  bool holds = true;  ///< The time has not come back since.

  [[nodiscard]] double rise() const { return after - before; }
};

/// Those larger than `threshold`, which is a logarithm too, in order.
std::vector<Shift> shifts_of(const Levels& levels, double threshold);

}  // namespace gpukit
