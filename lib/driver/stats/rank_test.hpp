// Wilcoxon's test, which holds for noise of any shape, provided that it is the same in every run.
//
// Evidence is minus the natural logarithm of a one-sided p-value, so that a correction for many
// tests is a sum.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace gpukit {

/// Wilcoxon's statistic for `inside` of `total` values.
struct RankSum {
  std::size_t inside = 0;
  std::size_t total = 0;
  double excess = 0;  ///< Their ranks' sum, less what it is on average. Above 0 if they are high.
};

double evidence_of(const RankSum& sum);

/// What `inside` values give if they are the highest of all `total`.
double greatest_evidence(std::size_t inside, std::size_t total);

/// The ranks of a series' newest values, kept up to date as it grows.
class RankWindow {
 public:
  void push(double value);
  void drop_oldest();
  [[nodiscard]] std::size_t size() const { return values_.size(); }

  /// How many of the newest values stand out most from the others, high or low, if the evidence for
  /// that is over `hurdle`.
  [[nodiscard]] std::optional<std::size_t> proven_tail(double hurdle) const;

 private:
  std::vector<double> values_;
  std::vector<double> ranks_;  ///< Less their mean. Ties share theirs.
};

}  // namespace gpukit
