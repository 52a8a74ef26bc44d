// Tests whether an output could be independent draws from a distribution.
#include <algorithm>
#include <bit>
#include <mutex>
#include <numbers>

#include "gpukit/reference/random.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit::reference {
namespace {

/// Each test fails a sound generator with probability below e to minus this power.
constexpr double rarity = 22;
constexpr int bins = 256;
constexpr double normal_bin_range = 4;

/// Four neighbouring values, which hold too many random bits to recur by chance.
struct Window {
  std::array<double, 4> values;
  std::int64_t index;
};

struct Summary {
  double sum = 0;
  double squares = 0;
  std::int64_t odd = 0;
  std::int64_t unwritten = 0;
  std::array<std::int64_t, bins> histogram = {};
  std::vector<Window> windows;

  void join(const Summary& other) {
    sum += other.sum;
    squares += other.squares;
    odd += other.odd;
    unwritten += other.unwritten;
    for (int b = 0; b < bins; ++b) histogram[b] += other.histogram[b];
    windows.insert(windows.end(), other.windows.begin(), other.windows.end());
  }
};

/// Reads reals as they are, and integers as fractions of their type's range.
void read_draws(const Storage& output, std::int64_t first, std::int64_t n, double* draws,
                Summary& summary) {
  if (is_floating(output.dtype)) return read_lanes(output, first, n, draws);
  std::int64_t integers[block_size];
  read_lanes(output, first, n, integers);
  const int spare_bits = 64 - 8 * size_of(output.dtype);
  for (std::int64_t i = 0; i < n; ++i) {
    const auto bits = static_cast<std::uint64_t>(integers[i]);
    draws[i] = static_cast<double>(bits << spare_bits >> 11) * 0x1p-53;
    summary.odd += bits & 1;
    summary.unwritten += bits << spare_bits == integer_poison << spare_bits;
  }
}

/// Keeps the windows whose first value hashes low, so that a repeated stretch is kept both times.
void sample_windows(const double* draws, std::int64_t first, std::int64_t n, std::int64_t total,
                    Summary& summary) {
  const std::uint64_t at_most = ~std::uint64_t{0} / (1 + total / 16384);
  for (std::int64_t i = 0; i + 4 <= n && summary.windows.size() < 32768; ++i) {
    if (hash(0, std::bit_cast<std::uint64_t>(draws[i])) > at_most) continue;
    summary.windows.push_back({{draws[i], draws[i + 1], draws[i + 2], draws[i + 3]}, first + i});
  }
}

void require_near(Tally& tally, const char* check, double got, double expected, double limit) {
  tally.require(std::abs(got - expected) <= limit, check, real_text(got, DType::f32),
                real_text(expected, DType::f32), limit);
}

/// Chernoff bounds: both distributions have tails no heavier than a normal one of their variance.
void check_moments(const Summary& summary, double n, bool normal, Tally& tally) {
  const double bounded = std::sqrt(rarity / (2 * n));
  require_near(tally, "mean", summary.sum / n, normal ? 0 : 0.5,
               normal ? 2 * bounded : 2 * bounded / std::sqrt(12));
  require_near(tally, "variance", summary.squares / n, normal ? 1 : 1. / 3,
               normal ? 2 * std::sqrt(rarity / n) + 2 * rarity / n : bounded);
}

/// Kolmogorov's distance at the bins' edges, under the bound of Dvoretzky, Kiefer and Wolfowitz.
void check_histogram(const Summary& summary, double n, bool normal, Tally& tally) {
  std::int64_t below = 0;
  double distance = 0;
  for (int edge = 1; edge < bins; ++edge) {
    below += summary.histogram[edge - 1];
    const double share = static_cast<double>(edge) / bins;
    const double z = (2 * share - 1) * normal_bin_range;
    const double expected = normal ? std::erfc(-z / std::numbers::sqrt2) / 2 : share;
    distance = std::max(distance, std::abs(below / n - expected));
  }
  require_near(tally, "distribution", distance, 0, std::sqrt(rarity / (2 * n)));
}

void check_bits(const Summary& summary, double n, DType dtype, Tally& tally) {
  require_near(tally, "parity", summary.odd / n, 0.5, std::sqrt(rarity / (2 * n)));
  // The poison is a possible draw, so it may appear as often as Poisson's tail allows.
  const double chance = std::ldexp(n, -8 * static_cast<int>(size_of(dtype)));
  const double k = summary.unwritten;
  tally.require(k <= chance || k * std::log(chance) - std::lgamma(k + 1) > -rarity, "unwritten",
                std::to_string(summary.unwritten), "0");
}

void check_repeats(std::vector<Window> windows, Tally& tally) {
  std::sort(windows.begin(), windows.end(), [](const Window& a, const Window& b) {
    return std::tie(a.values, a.index) < std::tie(b.values, b.index);
  });
  for (std::size_t i = 1; i < windows.size(); ++i) {
    if (windows[i].values != windows[i - 1].values) continue;
    tally.reject(windows[i].index, [&] {
      return Mismatch{"repeat", 0, "the values from index " + std::to_string(windows[i - 1].index),
                      "new values"};
    });
  }
}

}  // namespace

Validation check_distribution(const Storage& output, Distribution distribution, Promise promise) {
  const bool normal = distribution == Distribution::normal;
  const std::int64_t count = element_count(output.placement.shape);
  // Kokkos divides an integer by its largest value, which can round to 1.
  const double top = promise == Promise::kokkos ? 1 : std::nextafter(1., 0.);
  const char* allowed = normal ? "a finite value" : "a value in [0, 1)";

  Summary total;
  std::mutex joining;
  const auto summarise = [&](std::int64_t begin, std::int64_t end, Tally& tally) {
    Summary summary;
    for_each_block(begin, end, [&](std::int64_t first, std::int64_t n) {
      double draws[block_size];
      read_draws(output, first, n, draws, summary);
      std::int64_t in_range = 0;
      for (std::int64_t i = 0; i < n; ++i) {
        const double x = draws[i];
        if (!(normal ? std::isfinite(x) : x >= 0 && x <= top)) {
          tally.reject(first + i, [&] {
            return Mismatch{"range", 0, real_text(x, output.dtype), allowed};
          });
          continue;
        }
        ++in_range;
        summary.sum += x;
        summary.squares += x * x;
        const double share = normal ? (x / normal_bin_range + 1) / 2 : x;
        ++summary.histogram[static_cast<int>(std::clamp(share * bins, 0., bins - 1.))];
      }
      tally.accept(in_range);
      sample_windows(draws, first, n, count, summary);
    });
    const std::lock_guard lock(joining);
    total.join(summary);
  };
  Validation validation =
      check_ranges(count, task_size, Tally(output.dtype, {0, "statistical"}), summarise);
  validation.max_error = validation.tolerance = std::nullopt;
  if (count == 0 || validation.mismatches > 0) return validation;

  Tally tally(output.dtype);
  check_repeats(std::move(total.windows), tally);
  if (tally.found().mismatches == 0) {
    check_moments(total, count, normal, tally);
    check_histogram(total, count, normal, tally);
    if (!is_floating(output.dtype)) check_bits(total, count, output.dtype, tally);
  }
  validation.mismatches = tally.found().mismatches;
  validation.first_mismatch = tally.found().first_mismatch;
  return validation;
}

}  // namespace gpukit::reference
