// Tells the cuts in one series apart as steps and creep, and keeps those that matter.
#pragma once

#include <vector>

#include "driver/stats/levels.hpp"

namespace gpukit {

/// Runs are counted within the series, and levels are logarithms.
struct Shift {
  Edge edge;          ///< Of the one cut that stands for it.
  double before = 0;  ///< These take in all its cuts.
  double after = 0;
  std::size_t first = 0;  ///< The earliest run that may show it.
  std::size_t last = 0;   ///< The first that surely shows all of it.
  bool is_creep = false;
  bool holds = true;  ///< The time has not come back since.

  [[nodiscard]] double rise() const { return after - before; }
};

/// Those larger than `threshold`, which is a logarithm too, in order.
std::vector<Shift> shifts_of(Logs logs, const Cuts& cuts, double noise, double threshold);

}  // namespace gpukit
