// Seeded noise like a shared runner's, for simulating the gate.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace gpukit::test {

/// Draws from the engine's own bits, since the library's distributions differ between compilers.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : engine_(seed) {}

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Student's distribution with two degrees of freedom, which has no finite variance.
  double heavy_tailed() {
    const double u = uniform();
    return (2 * u - 1) / std::sqrt(2 * u * (1 - u));
  }

  /// Now and then a neighbour makes a measurement up to three times as long.
  double burst(double chance) { return uniform() < chance ? std::log1p(2 * uniform()) : 0; }

 private:
  std::mt19937_64 engine_;
};

/// The most events in `trials` trials that a rate of `rate` plausibly gives: three deviations up.
inline double most_events(double rate, int trials) {
  return rate * trials + 3 * std::sqrt(rate * trials);
}

}  // namespace gpukit::test
