// Takes out of each case's times the noise that it shares with other cases of the same runs.
#pragma once

#include "driver/stats/levels.hpp"

namespace gpukit {

/// One case, in the runs of one program on one kind of machine.
struct Series {
  std::vector<std::size_t> runs;  ///< Ascending. A case need not be in every run.
  std::vector<double> logs;       ///< Of its time in each.
  Cuts cuts = {};
};

/// The logarithms of each series, less their regression on the cases that move most like it. No
/// level moves.
std::vector<std::vector<double>> without_shared_noise(std::span<const Series> series);

}  // namespace gpukit
