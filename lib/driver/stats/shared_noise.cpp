// Takes out of each case's times the noise that it shares with other cases of the same runs.
#include "driver/stats/shared_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// A case's residuals for each run of the track, with 0 where it was not run.
using ByRun = std::vector<float>;

double dot(const ByRun& a, const ByRun& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.F);
}

/// They have a length of 1, and are clipped as for Huber's regression, so that no blip decides a
/// fit. `length` is what they were divided by.
struct Residuals {
  Residuals(const Series& series, std::size_t runs) : values(runs) {
    const double most = blip_deviations(1) * noise_of(series.logs);
    const std::vector<double> own = residuals_of(series.logs, series.cuts);
    for (std::size_t i = 0; i < own.size(); ++i) {
      values[series.runs[i]] = static_cast<float>(std::clamp(own[i], -most, most));
    }
    length = std::sqrt(dot(values, values));
    for (float& value : values) value /= length > 0 ? static_cast<float>(length) : 1;
  }

  ByRun values;
  double length;
};

std::vector<double> without_partners(const Series& series, const Residuals& own,
                                     const std::vector<Residuals>& cases) {
  std::vector<std::pair<double, const ByRun*>> likenesses;
  for (const Residuals& other : cases) {
    if (&other != &own) likenesses.emplace_back(-dot(own.values, other.values), &other.values);
  }
  if (likenesses.size() < partners) return series.logs;
  std::ranges::partial_sort(likenesses, likenesses.begin() + partners);

  ByRun shared(own.values.size());
  std::vector<double> of_run(partners);
  for (const std::size_t run : series.runs) {
    for (std::size_t i = 0; i < partners; ++i) of_run[i] = (*likenesses[i].second)[run];
    std::ranges::sort(of_run);
    shared[run] = static_cast<float>(median_of_sorted(of_run));
  }
  // The best of many cases explains something by chance, and could then take a real step away.
  const double product = dot(own.values, shared);
  const double by_chance = 2 * std::log(static_cast<double>(cases.size()) / false_alarm_rate);
  const double left = product > 0 ? 1 - product * product / dot(shared, shared) : 1;
  if (left >= std::exp(-by_chance / static_cast<double>(series.runs.size()))) return series.logs;

  const double slope = own.length * product / dot(shared, shared);
  std::vector<double> logs(series.logs.size());
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = slope * shared[series.runs[i]];
  logs = residuals_of(logs, series.cuts);
  std::ranges::transform(series.logs, logs, logs.begin(), std::minus());
  return logs;
}

}  // namespace

std::vector<std::vector<double>> without_shared_noise(std::span<const Series> series) {
  std::size_t runs = 0;
  for (const Series& one : series) runs = std::max(runs, one.runs.back() + 1);
  std::vector<std::vector<double>> logs;
  const std::size_t blocks = (series.size() + partner_choice - 1) / partner_choice;
  for (std::size_t block = 1; block <= blocks; ++block) {
    const auto neighbours = series.first(series.size() * block / blocks).subspan(logs.size());
    std::vector<Residuals> cases;
    for (const Series& one : neighbours) cases.emplace_back(one, runs);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      logs.push_back(without_partners(neighbours[i], cases[i], cases));
    }
  }
  return logs;
}

}  // namespace gpukit
