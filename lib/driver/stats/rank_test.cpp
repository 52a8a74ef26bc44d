// Wilcoxon's test, which holds for noise of any shape, provided that it is the same in every run.
#include "driver/stats/rank_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "driver/stats/constants.hpp"

namespace gpukit {
namespace {

/// The test counts pairs that are out of order. By chance, that count has a generating function
/// that is a product of factors (1 - q^above) / (1 - q^below).
struct OrderFactor {
  double above;
  double below;
};

/// Of at most `pairs` such pairs, by the saddle-point method. The normal approximation would throw
/// away most of the evidence of a few runs that are all slower than the rest.
double evidence_of_few_pairs(const std::vector<OrderFactor>& factors, double pairs) {
  double greatest = 0;
  double mean = 0;
  double variance = 0;
  for (const auto [above, below] : factors) {
    greatest += std::log(above / below);
    mean += (above - below) / 2;
    variance += (above * above - below * below) / 12;
  }
  if (pairs < 0.5) return greatest;
  if (mean - pairs < 0.1 * std::sqrt(variance)) return 0;

  // The tilted mean is convex, so Newton's steps approach the saddle point from one side.
  double tilt = 0;
  while (mean - pairs > 0.01 * std::sqrt(variance)) {
    tilt += (mean - pairs) / variance;
    mean = variance = 0;
    for (const auto [above, below] : factors) {
      const double high = above / std::expm1(above * tilt);
      const double low = below / std::expm1(below * tilt);
      mean += low - high;
      variance += low * (low + below) - high * (high + above);
    }
  }
  double evidence = greatest - tilt * pairs;
  for (const auto [above, below] : factors) {
    evidence -= std::log(std::expm1(-above * tilt) / std::expm1(-below * tilt));
  }
  const double width = -std::expm1(-tilt) * std::sqrt(2 * std::numbers::pi * variance);
  return std::min(greatest, evidence + std::log(std::max(1.0, width)));
}

double pairs_across(const RankSum& sum) {
  return static_cast<double>(sum.inside) * static_cast<double>(sum.total - sum.inside);
}

/// The large-deviation rate of a mean of uniform values, and a margin for the factor before it. It
/// is quick, seldom less than `evidence_of`, and 0 where that is surely under `wanted`.
double rough_evidence_of(const RankSum& sum, double wanted) {
  constexpr double margin = 2.5;
  const double pairs = pairs_across(sum);
  // The next test for a `square` under a half, without its divisions, which would be most of a
  // scan.
  const double squared = sum.excess * sum.excess;
  if (8 * squared < pairs * pairs &&
      10 * squared < (wanted - margin) * pairs * static_cast<double>(sum.total + 1))
    return 0;
  const double weight = pairs / static_cast<double>(sum.total + 1);
  const double square = std::min(4 * squared / (pairs * pairs), 1 - 1e-9);
  if (weight * square * (0.5 + 1 / (1 - square)) + margin < wanted) return 0;
  const double rough = weight * (square / 2 - std::log1p(-square)) + margin;
  // Only values that are nearly all in order come near the greatest evidence.
  return square < 0.5 ? rough : std::min(rough, greatest_evidence(sum.inside, sum.total));
}

double half_order(double a, double b) { return (a > b ? 0.5 : 0) - (a < b ? 0.5 : 0); }

}  // namespace

double evidence_of(const RankSum& sum) {
  // The normal tail is a lower bound, and beyond this no decision needs a better one.
  constexpr double ample = 40;
  const double pairs = pairs_across(sum);
  const double normal = 6 * sum.excess * sum.excess / (pairs * static_cast<double>(sum.total + 1));
  if (normal > ample) return normal;

  const std::size_t fewer = std::min(sum.inside, sum.total - sum.inside);
  std::vector<OrderFactor> factors;
  factors.reserve(fewer);
  for (std::size_t i = 1; i <= fewer; ++i) {
    factors.push_back({static_cast<double>(sum.total - fewer + i), static_cast<double>(i)});
  }
  return evidence_of_few_pairs(factors, pairs / 2 - std::abs(sum.excess));
}

double greatest_evidence(std::size_t inside, std::size_t total) {
  const auto log_factorial = [](std::size_t n) {
    int sign = 0;  // `std::lgamma` puts it in a global, which threads would race for.
    return ::lgamma_r(static_cast<double>(n) + 1, &sign);
  };
  return log_factorial(total) - log_factorial(inside) - log_factorial(total - inside);
}

void RankWindow::push(double value) {
  double own = 0;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const double order = half_order(values_[i], value);
    ranks_[i] += order;
    own -= order;
  }
  values_.push_back(value);
  ranks_.push_back(own);
}

void RankWindow::drop_oldest() {
  for (std::size_t i = 1; i < values_.size(); ++i) ranks_[i] -= half_order(values_[i], values_[0]);
  values_.erase(values_.begin());
  ranks_.erase(ranks_.begin());
}

std::optional<std::size_t> RankWindow::proven_tail(double hurdle) const {
  RankSum tail{0, size(), 0};
  std::optional<std::size_t> best;
  for (tail.inside = 1; tail.inside + least_repeats <= size(); ++tail.inside) {
    tail.excess += ranks_[size() - tail.inside];
    if (tail.inside < least_repeats || rough_evidence_of(tail, hurdle) <= hurdle) continue;
    if (const double evidence = evidence_of(tail); evidence > hurdle) {
      hurdle = evidence;
      best = tail.inside;
    }
  }
  return best;
}

}  // namespace gpukit
