// Tests of order that hold for noise of any shape, provided that it is the same in every run.
#include "driver/stats/rank_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace gpukit {
namespace {

/// Both tests count pairs that are out of order. By chance, that count has a generating function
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

}  // namespace

/// Counts the pairs in each order, which needs only the shorter side sorted.
RankSum rank_sum_after(std::span<const double> values, std::size_t cut) {
  const bool few_before = 2 * cut < values.size();
  const auto few = few_before ? values.first(cut) : values.subspan(cut);
  std::vector<double> sorted(few.begin(), few.end());
  std::sort(sorted.begin(), sorted.end());
  double above_few = 0;
  for (const double value : few_before ? values.subspan(cut) : values.first(cut)) {
    const auto [lower, higher] = std::equal_range(sorted.begin(), sorted.end(), value);
    above_few += static_cast<double>((lower - sorted.begin()) - (sorted.end() - higher)) / 2;
  }
  return {values.size() - cut, values.size(), few_before ? above_few : -above_few};
}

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

/// The large-deviation rate of a mean of uniform values, and a margin for the factor before it.
double rough_evidence_of(const RankSum& sum, double wanted) {
  constexpr double margin = 2.5;
  const double pairs = pairs_across(sum);
  const double weight = pairs / static_cast<double>(sum.total + 1);
  const double square = std::min(4 * sum.excess * sum.excess / (pairs * pairs), 1 - 1e-9);
  if (weight * square * (0.5 + 1 / (1 - square)) + margin < wanted) return 0;
  const double rough = weight * (square / 2 - std::log1p(-square)) + margin;
  // Only values that are nearly all in order come near the greatest evidence.
  return square < 0.5 ? rough : std::min(rough, greatest_evidence(sum.inside, sum.total));
}

double greatest_evidence(std::size_t inside, std::size_t total) {
  const auto log_factorial = [](std::size_t n) {
    int sign = 0;  // `std::lgamma` puts it in a global, which threads would race for.
    return ::lgamma_r(static_cast<double>(n) + 1, &sign);
  };
  return log_factorial(total) - log_factorial(inside) - log_factorial(total - inside);
}

double trend_evidence(std::span<const double> values) {
  std::vector<OrderFactor> factors;
  double falling = 0;
  double pairs = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    factors.push_back({static_cast<double>(i + 1), 1});
    pairs += static_cast<double>(i);
    for (std::size_t j = 0; j < i; ++j) {
      falling += values[j] == values[i] ? 0.5 : static_cast<double>(values[j] > values[i]);
    }
  }
  return evidence_of_few_pairs(factors, std::min(falling, pairs - falling));
}

}  // namespace gpukit
