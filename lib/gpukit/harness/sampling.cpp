// Decides how many calls make a sample, and how many samples make a round.
#include "gpukit/harness/sampling.hpp"

#include <algorithm>
#include <cmath>

namespace gpukit {
namespace {

/// A GPU's fence takes about 5 microseconds, and a CPU's clock far less.
double sample_target_s(const Sampling& sampling, bool on_gpu) {
  return std::clamp(sampling.budget_s / 40, on_gpu ? 1e-3 : 1e-4, 1e-2);
}

constexpr std::int64_t largest_batch = std::int64_t{1} << 24;

/// Whether the order statistics that bracket the median at 95% lie within `precision` of it.
bool median_is_known(std::vector<double> samples, double precision) {
  const std::size_t n = samples.size();
  const double outside = std::floor((n - 1.96 * std::sqrt(n) + 1) / 2);
  if (outside < 1) return false;
  std::sort(samples.begin(), samples.end());
  const auto rank = static_cast<std::size_t>(outside);
  return (samples[n - rank] - samples[rank - 1]) / 2 <= precision * samples[n / 2];
}

}  // namespace

Round collect_samples(const Sampling& sampling, bool on_device,
                      const std::function<BatchTime(std::int64_t calls)>& time_batch,
                      std::int64_t first_batch) {
  // The first call pays for lazy loading, scratch memory and sleeping threads.
  time_batch(first_batch);
  const double target = sample_target_s(sampling, on_device);
  const bool batches = sampling.cache == CacheMode::warm;

  Round round;
  round.batch = first_batch;
  double spent = 0;
  while (true) {
    const BatchTime time = time_batch(round.batch);
    spent += time.wall + time.preparation;
    // Tested on every sample: one slow call at the start must not leave the batch too small.
    const double length = time.wall + time.between_calls;
    if (batches && length < target / 2 && round.batch < largest_batch) {
      const double growth = std::min(target / length, 16.);
      round = {{}, {}, std::min<std::int64_t>(round.batch * growth, largest_batch), {}};
      continue;
    }
    round.samples_s.push_back(time.wall / round.batch);

    const auto count = static_cast<int>(round.samples_s.size());
    if (count < sampling.min_samples) continue;
    if (count >= sampling.max_samples || spent >= sampling.budget_s ||
        median_is_known(round.samples_s, sampling.precision)) {
      return round;
    }
  }
}

}  // namespace gpukit
