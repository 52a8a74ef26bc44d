// Turns the rounds of one case into its timing.
#pragma once

#include <vector>

#include "gpukit/documents/report.hpp"

namespace gpukit {

/// The median of each round that has samples. One process's median is the statistical unit.
std::vector<double> round_medians(const std::vector<Round>& rounds);

/// The median of the rounds' medians, the fastest sample, and a 95% interval for that median.
/// Throws `Error` if no round has a sample.
Timing summarize_rounds(std::vector<Round> rounds);

}  // namespace gpukit
