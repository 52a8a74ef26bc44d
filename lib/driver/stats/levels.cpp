// The model of stored runs, which `history` and `compare` share.
#include "driver/stats/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// Siegmund's likelihood-ratio set: on each side, a wrong place beats the true one by `x` with a
/// chance of at most `exp(-x)`.
double most_misfit() { return std::log(2 / false_alarm_rate); }

}  // namespace

std::vector<Stretch> levels_of(const Cuts& cuts, std::size_t runs) {
  std::vector<Stretch> levels{{0, runs}};
  for (const std::size_t cut : cuts) {
    levels.back().end = cut;
    levels.push_back({cut, runs});
  }
  return levels;
}

Stretch level_at(const Cuts& cuts, std::size_t runs, std::size_t run) {
  const auto next = std::ranges::upper_bound(cuts, run);
  return {next == cuts.begin() ? 0 : *(next - 1), next == cuts.end() ? runs : *next};
}

std::vector<double> residuals_of(Logs logs, const Cuts& cuts) {
  std::vector<double> residuals;
  residuals.reserve(logs.size());
  for (const Stretch& level : levels_of(cuts, logs.size())) {
    const Logs values = level.of(logs);
    const double centre = trimmed_mean({values.begin(), values.end()}, trim).value;
    for (const double value : values) residuals.push_back(value - centre);
  }
  return residuals;
}

double noise_of(Logs logs) {
  constexpr double normal_upper_quartile = 1.1503;  // Of the size of a standard normal value.
  if (logs.size() < 2) return least_noise;
  std::vector<double> sizes(logs.size() - 1);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(logs[i + 1] - logs[i]);
  const auto quartile = sizes.begin() + (3 * std::ssize(sizes) - 1) / 4;
  std::ranges::nth_element(sizes, quartile);
  return std::max(least_noise, *quartile / normal_upper_quartile / std::numbers::sqrt2);
}

double blip_deviations(std::size_t cases) {
  return student_quantile(blip_freedom, false_alarm_rate / static_cast<double>(cases));
}

double misfit_of(double residual, double noise) {
  return (blip_freedom + 1) / 2 * std::log1p(residual * residual / (noise * noise * blip_freedom));
}

Edge::Edge(Logs logs, Stretch both, std::size_t cut)
    : runs{cut - std::min(cut - both.begin, level_runs), std::min(both.end, cut + level_runs)},
      cut(cut),
      before(median({logs.begin() + runs.begin, logs.begin() + cut})),
      after(median({logs.begin() + cut, logs.begin() + runs.end})) {}

std::vector<double> Edge::misfits(Logs logs, double noise) const {
  std::vector<double> sums{0};
  for (const double value : runs.of(logs)) {
    const double as_before = misfit_of(value - before, noise);
    const double as_after = misfit_of(value - after, noise);
    // A run that is plainly between the levels may be a step of its own, so it has no say.
    const double share = (value - before) / rise();
    const bool is_between =
        share > trim && share < 1 - trim && std::min(as_before, as_after) > most_misfit();
    sums.push_back(sums.back() + (is_between ? 0 : as_before - as_after));
  }
  return sums;
}

Edge edge_at(Logs logs, const Cuts& cuts, std::size_t i) {
  return {
      logs, {i > 0 ? cuts[i - 1] : 0, i + 1 < cuts.size() ? cuts[i + 1] : logs.size()}, cuts[i]};
}

Whereabouts::Whereabouts(const std::vector<double>& misfits) : first(misfits.size()) {
  const double least = std::ranges::min(misfits);
  for (std::size_t i = 0; i < misfits.size(); ++i) {
    if (misfits[i] == least) likeliest = i;
    if (misfits[i] > least + most_misfit()) continue;
    first = std::min(first, i);
    last = i;
  }
}

}  // namespace gpukit
