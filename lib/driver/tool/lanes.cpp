// Guesses from a View's bytes which of them are reals, since Kokkos tells a tool no types.
//
// The exponents of reals crowd around that of 1. Those of small integers are all zeros or all ones,
// and the lower half of a `double` looks random.
#include "driver/tool/lanes.hpp"

#include <bit>
#include <cmath>
#include <vector>

namespace gpukit {
namespace {

/// Eight bytes that are not all zero, nor those of the sample before.
struct WordSample {
  std::size_t index;
  std::uint32_t low;
  std::uint32_t high;
};

using Halves = std::vector<std::uint32_t>;

constexpr std::size_t most_samples = 1024;
/// With fewer distinct values, chance can make random bits look like anything.
constexpr std::size_t telling_samples = 32;

void add_samples(ConstByteSpan bytes, std::vector<WordSample>& samples) {
  const std::size_t words = (bytes.size() + 7) / 8;
  const std::size_t start = samples.size();
  // Runs of neighbours hold every member of a struct. A sparse View takes several sweeps.
  constexpr std::size_t run = Lanes::most;
  const std::size_t stride = run * (words / most_samples + 1);
  for (std::size_t sweep = 0; sweep < stride && samples.size() - start < most_samples / 2;
       sweep += run) {
    for (std::size_t first = sweep; first < words; first += stride) {
      for (std::size_t i = first; i < std::min(words, first + run); ++i) {
        const std::uint32_t low = without_poison(load_at<std::uint32_t>(bytes, 8 * i));
        const std::uint32_t high = without_poison(load_at<std::uint32_t>(bytes, 8 * i + 4));
        const bool is_repeat =
            samples.size() > start && samples.back().low == low && samples.back().high == high;
        if ((low != 0 || high != 0) && !is_repeat) samples.push_back({i, low, high});
      }
    }
  }
}

int float_exponent(std::uint32_t half) { return static_cast<int>(half >> 23 & 0xff) - 127; }
int double_exponent(std::uint32_t high) { return static_cast<int>(high >> 20 & 0x7ff) - 1023; }
bool is_small_integer(std::uint32_t half) {
  return float_exponent(half) == -127 || float_exponent(half) == 128;
}

/// In words: the period that describes the samples in the fewest bits.
std::size_t find_period(const std::vector<WordSample>& samples) {
  constexpr std::size_t classes = 18;
  const auto class_of = [](std::uint32_t half) -> std::size_t {
    return half == 0 ? 16 : is_small_integer(half) ? 17 : half >> 27 & 15;
  };
  const auto bits = [](double count) { return count > 0 ? count * std::log2(count) : 0; };
  std::size_t best = 1;
  double least_cost = INFINITY;
  for (std::size_t period = 1; period <= Lanes::most / 2; ++period) {
    std::array<std::array<int, classes>, Lanes::most> counts{};
    std::size_t columns[Lanes::most / 2] = {};
    for (const WordSample& sample : samples) {
      const std::size_t column = static_cast<std::uint32_t>(sample.index) % period;
      ++columns[column];
      ++counts[2 * column][class_of(sample.low)];
      ++counts[2 * column + 1][class_of(sample.high)];
    }
    // A longer period always fits a little better, so each column has a price.
    double cost = static_cast<double>(period) * (8 + static_cast<double>(samples.size()) / 64);
    for (std::size_t lane = 0; lane < 2 * period; ++lane) {
      const std::size_t column = lane / 2;
      cost += bits(static_cast<double>(columns[column]));
      for (const int count : counts[lane]) cost -= bits(count);
    }
    if (cost >= least_cost) continue;
    least_cost = cost;
    best = period;
  }
  return best;
}

Halves distinct_nonzero(Halves halves) {
  std::erase_if(halves, [](std::uint32_t half) { return half << 1 == 0; });
  std::ranges::sort(halves);
  halves.erase(std::unique(halves.begin(), halves.end()), halves.end());
  return halves;
}

double share_where(const Halves& halves, const auto& test) {
  return static_cast<double>(std::ranges::count_if(halves, test)) /
         static_cast<double>(std::max<std::size_t>(halves.size(), 1));
}

/// Whether most exponents lie within `reach` of 0, or they trail away below it as a Gaussian's do.
bool has_real_exponents(const Halves& halves, int (*exponent)(std::uint32_t), int reach,
                        double least_share) {
  const double share =
      share_where(halves, [&](std::uint32_t half) { return std::abs(exponent(half)) <= reach; });
  if (share >= least_share) return true;
  if (halves.size() < telling_samples || share < 0.1) return false;
  const int highest = exponent(std::ranges::max(halves, {}, exponent));
  return highest <= reach && highest >= -reach / 8;
}

bool are_floats(const Halves& halves) {
  if (has_real_exponents(halves, float_exponent, 66, 0.85)) return true;
  if (halves.empty()) return false;
  // Physical units can put them all far from 1.
  const int middle = float_exponent(halves[halves.size() / 2]);
  const auto is_near = [middle](std::uint32_t half) {
    return std::abs(float_exponent(half) - middle) <= 12;
  };
  return std::abs(middle) <= 100 && share_where(halves, is_near) > 0.95;
}

double mean_exponent(const Halves& halves) {
  double sum = 0;
  for (const std::uint32_t half : halves) sum += float_exponent(half);
  return sum / static_cast<double>(halves.size());
}

/// Tells doubles that are a hair away from round numbers from integers beside floats.
bool are_nearly_round(const Halves& lows, const Halves& highs) {
  if (share_where(highs, [](std::uint32_t high) { return (high + 1) % 16 <= 1; }) < 0.9)
    return false;
  const auto is_just_below = [](std::uint32_t high) { return high % 256 == 255; };
  const auto is_near_one = [](std::uint32_t high) { return std::abs(double_exponent(high)) <= 4; };
  return std::ranges::any_of(highs, is_just_below) || std::ranges::all_of(highs, is_near_one) ||
         highs.size() > 2 * lows.size() + 4;
}

/// Of a column whose upper halves could be those of doubles.
bool are_doubles(const Halves& lows, const Halves& highs) {
  if (lows.empty()) {
    // Short doubles, unless they end just where a `float` would.
    return highs.size() < telling_samples ||
           share_where(highs, [](std::uint32_t high) { return high % 2 == 1; }) < 0.4;
  }
  if (share_where(lows, is_small_integer) > 0.9) return are_nearly_round(lows, highs);
  const auto is_short = [](std::uint32_t low) { return low << 4 == 0; };
  if (lows != highs && std::ranges::all_of(lows, is_short)) return true;
  if (!are_floats(lows)) return true;
  return lows.size() < telling_samples && std::abs(mean_exponent(lows) - mean_exponent(highs)) > 12;
}

/// Large 64-bit integers, such as times, differ in their lower halves far more than in their upper.
bool are_wide_integers(const Halves& lows, const Halves& highs) {
  return 8 * highs.size() < lows.size() && !are_floats(lows) &&
         share_where(lows, is_small_integer) < 0.5;
}

/// Text and pixels have much the same bytes in every place, and ids count up in even steps. Either
/// can look like reals, and the tolerance would then hide a fault.
bool are_bytes_or_ids(const std::vector<WordSample>& samples) {
  std::array<bool, 256> is_top_byte = {};
  for (const WordSample& sample : samples) is_top_byte[sample.high >> 24] = true;
  std::size_t bytes = 0;
  std::size_t ids = 0;
  for (const auto& [index, low, high] : samples) {
    const auto is_like_top = [&](std::uint32_t byte) { return is_top_byte[byte & 0xff]; };
    bytes += low != 0 && is_like_top(low) && is_like_top(low >> 8) && is_like_top(high) ? 1 : 0;
    const std::uint32_t step = high - low;
    ids += step != 0 && step + 8 <= 16 && step == samples[0].high - samples[0].low ? 1 : 0;
  }
  return 5 * bytes > 4 * samples.size() || (samples.size() > 8 && 5 * ids > 4 * samples.size());
}

std::array<Lane, 2> kinds_of_column(const Halves& lows, const Halves& highs, bool can_be_double) {
  const auto is_of_address = [](std::uint32_t high) { return high >= 0x5500 && high < 0x8000; };
  if (can_be_double && share_where(highs, is_of_address) > 0.9) return {};
  if (can_be_double && has_real_exponents(highs, double_exponent, 330, 0.6) &&
      are_doubles(lows, highs)) {
    return {Lane::f64, Lane::f64};
  }
  if (can_be_double && are_wide_integers(lows, highs)) return {};
  return {are_floats(lows) ? Lane::f32 : Lane::integer,
          are_floats(highs) ? Lane::f32 : Lane::integer};
}

/// Whether a column is plainly something else, though doubles stand all around it.
bool rules_out_doubles(const Halves& lows, const Halves& highs) {
  const auto is_float = [](std::uint32_t half) { return std::abs(float_exponent(half)) <= 66; };
  return highs.empty() || share_where(highs, is_small_integer) > 0.5 ||
         (share_where(lows, is_small_integer) > 0.5 && !are_nearly_round(lows, highs)) ||
         (lows.size() >= telling_samples && share_where(lows, is_float) > 0.97);
}

bool rules_out_floats(const Halves& lows, const Halves& highs) {
  const auto is_huge = [](std::uint32_t half) { return float_exponent(half) > 66; };
  return lows.empty() || std::ranges::any_of(lows, is_huge) ||
         share_where(lows, is_small_integer) > 0.5 || share_where(highs, is_small_integer) > 0.5;
}

double median_magnitude(const Halves& halves, Lane kind) {
  std::vector<double> sizes;
  for (const std::uint32_t half : halves) {
    const double size =
        std::abs(kind == Lane::f32 ? std::bit_cast<float>(half)
                                   : std::bit_cast<double>(std::uint64_t{half} << 32));
    if (std::isfinite(size)) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>((sizes.size() - 1) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

std::size_t element_bytes_of(const Lanes& lanes, const std::vector<WordSample>& samples) {
  if (!lanes.is_uniform()) {
    const auto half = static_cast<std::ptrdiff_t>(lanes.period / 2);
    const auto* kinds = lanes.kinds.data();
    return std::equal(kinds, kinds + half, kinds + half) ? 2 * lanes.period : 4 * lanes.period;
  }
  const auto is_wide = [](const WordSample& sample) { return sample.high + 1 <= 1; };
  const bool has_wide_integers = samples.size() > 4 && std::ranges::all_of(samples, is_wide);
  return lanes.kinds[0] == Lane::f64 || (lanes.kinds[0] == Lane::integer && has_wide_integers) ? 8
                                                                                               : 4;
}

}  // namespace

bool Lanes::is_uniform() const {
  return std::all_of(kinds.begin(), kinds.begin() + period,
                     [this](Lane kind) { return kind == kinds[0]; });
}

bool Lanes::has_reals() const { return !is_uniform() || kinds[0] != Lane::integer; }

Lanes guess_lanes(ConstByteSpan one, ConstByteSpan other) {
  std::vector<WordSample> samples;
  add_samples(one, samples);
  if (other.data() != one.data()) add_samples(other, samples);

  Lanes lanes;
  if (are_bytes_or_ids(samples)) return lanes;
  lanes.period = 2 * find_period(samples);
  std::vector<Halves> halves(lanes.period);
  for (const WordSample& sample : samples) {
    const std::size_t lane = lanes.lane_at(8 * sample.index);
    halves[lane].push_back(sample.low);
    halves[lane + 1].push_back(sample.high);
  }
  // A few values can look like anything by chance, so their column goes by all columns together.
  std::array<Halves, 2> pooled;
  for (std::size_t lane = 0; lane < lanes.period; ++lane) {
    halves[lane] = distinct_nonzero(std::move(halves[lane]));
    pooled[lane % 2].insert(pooled[lane % 2].end(), halves[lane].begin(), halves[lane].end());
  }
  const bool can_be_double = one.size() % 8 == 0;
  const auto mostly =
      kinds_of_column(distinct_nonzero(pooled[0]), distinct_nonzero(pooled[1]), can_be_double);
  for (std::size_t lane = 0; lane < lanes.period; lane += 2) {
    auto kinds = kinds_of_column(halves[lane], halves[lane + 1], can_be_double);
    const auto rules_out = mostly[0] == Lane::f64 ? rules_out_doubles : rules_out_floats;
    if (mostly[0] == mostly[1] && mostly[0] != Lane::integer &&
        !rules_out(halves[lane], halves[lane + 1])) {
      kinds = mostly;
    }
    for (const std::size_t half : {0U, 1U}) {
      lanes.kinds[lane + half] = kinds[half];
      lanes.typical[lane + half] =
          median_magnitude(halves[lane + (kinds[half] == Lane::f64 ? 1 : half)], kinds[half]);
    }
  }
  // A column that held only zeros takes after its neighbour, so that it makes no struct of an
  // array.
  for (std::size_t step = 0; step < 2 * lanes.period; step += 2) {
    const std::size_t lane = step % lanes.period;
    if (!halves[lane].empty() || !halves[lane + 1].empty()) continue;
    std::copy_n(&lanes.kinds[(lane + lanes.period - 2) % lanes.period], 2, &lanes.kinds[lane]);
  }
  lanes.element_bytes = element_bytes_of(lanes, samples);
  if (!lanes.has_reals() && can_be_double && are_wide_integers(pooled[0], pooled[1]))
    lanes.element_bytes = 8;
  lanes.is_well_founded = pooled[0].size() > 4 * telling_samples;
  return lanes;
}

const Lanes& RecentLanes::of(std::uint64_t view, ConstByteSpan one, ConstByteSpan other) {
  constexpr int uses = 16;
  auto& [lanes, uses_left] = guesses_[view];
  if (uses_left-- > 0) return lanes;
  lanes = guess_lanes(one, other);
  uses_left = lanes.is_well_founded && lanes.is_uniform() ? uses : 0;
  return lanes;
}

}  // namespace gpukit
