// Turns the rounds of one case into its timing.
#pragma once

#include <limits>
#include <vector>

#include "driver/documents/report.hpp"

namespace gpukit {

/// The median of each round that has samples. One process's median is the statistical unit.
std::vector<double> round_medians(const std::vector<Round>& rounds);

/// Takes rounds one at a time, and never goes over the earlier ones again.
class RoundSummary {
 public:
  void add(const Round& round);

  /// The median of the rounds' medians, the fastest sample, and a 95% interval for that median.
  /// Its `rounds` are left empty. Throws `Error` if no round had a sample.
  [[nodiscard]] Timing timing() const;

 private:
  std::vector<double> medians_;  ///< Sorted, as are those by device events.
  std::vector<double> on_device_;
  double min_s_ = std::numeric_limits<double>::infinity();
};

Timing summarize_rounds(std::vector<Round> rounds);

}  // namespace gpukit
