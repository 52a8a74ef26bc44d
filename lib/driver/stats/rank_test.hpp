// Tests of order that hold for noise of any shape, provided that it is the same in every run.
//
// Evidence is minus the natural logarithm of a one-sided p-value, so that a correction for many
// tests is a sum.
#pragma once

#include <cstddef>
#include <span>

namespace gpukit {

/// Wilcoxon's statistic for `inside` of `total` values.
struct RankSum {
  std::size_t inside = 0;
  std::size_t total = 0;
  double excess = 0;  ///< Their ranks' sum, less what it is on average. Above 0 if they are high.
};

/// For the values from `cut` on.
RankSum rank_sum_after(std::span<const double> values, std::size_t cut);

double evidence_of(const RankSum& sum);

/// Quick, and seldom less than `evidence_of`. It is 0 where that is surely under `wanted`.
double rough_evidence_of(const RankSum& sum, double wanted);

/// What `inside` values give if they are the highest of all `total`.
double greatest_evidence(std::size_t inside, std::size_t total);

/// Kendall's test for a steady rise or fall. Its cost grows with the square of the count.
double trend_evidence(std::span<const double> values);

}  // namespace gpukit
