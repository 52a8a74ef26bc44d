// Generates input values, in loops that the compiler can vectorise.
#include "gpukit/reference/pattern.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "gpukit/reference/parallel.hpp"

namespace gpukit::reference {
namespace {

/// Vector units multiply only 32-bit words quickly. So each page of lanes gets its own keys from
/// the full 64-bit hash, and a 32-bit hash does the rest.
constexpr std::int64_t page_lanes = 1 << 16;

class WordHash {
 public:
  explicit WordHash(std::uint64_t keys) : shift_(keys), mask_(keys >> 32) {}

  std::uint32_t operator()(std::uint32_t position) const {
    std::uint32_t x = (position + shift_) * 0x9e3779b1U;
    x = (x ^ (x >> 16) ^ mask_) * 0x85ebca6bU;
    x = (x ^ (x >> 13)) * 0xc2b2ae35U;
    return x ^ (x >> 16);
  }

 private:
  std::uint32_t shift_;
  std::uint32_t mask_;
};

/// Lanes that lie within one page.
struct Stretch {
  std::uint64_t key;
  std::uint32_t start;
  std::uint32_t count;
};

template <class T>
using HashBits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// A real in [1, 2).
template <class T>
T with_mantissa(HashBits<T> bits) {
  constexpr int spare = 8 * sizeof(T) - (std::numeric_limits<T>::digits - 1);
  return std::bit_cast<T>(std::bit_cast<HashBits<T>>(T{1}) | bits >> spare);
}

/// Gives each lane the magnitude that `magnitude` makes of its hash, and a sign.
template <class T, class Magnitude>
void draw(const Stretch& stretch, double positive_share, T* out, Magnitude magnitude) {
  const WordHash low_word(hash(stretch.key, 0));
  const WordHash high_word(hash(stretch.key, 1));
  const auto positive_below = static_cast<std::uint32_t>(positive_share * 0x1p31);
  const std::uint32_t start = stretch.start;
  const std::size_t count = stretch.count;
  std::uint32_t position = start;
  for (std::size_t i = 0; i < count; ++i, ++position) {
    const std::uint32_t word = low_word(position);
    HashBits<T> bits = word;
    if constexpr (sizeof(T) == 8) bits |= std::uint64_t{high_word(position)} << 32;
    const T value = magnitude(bits);
    const T negative = std::is_unsigned_v<T> ? T{0} : static_cast<T>(-value);
    out[i] = word * 0x2c1b3c6dU >> 1 < positive_below ? value : negative;
  }
}

template <class T>
void draw_whole(const Pattern& pattern, const Stretch& stretch, T* out) {
  using Whole = std::conditional_t<std::is_integral_v<T>, T, std::int32_t>;
  const int width = std::clamp<int>(pattern.high, 1, std::numeric_limits<Whole>::digits);
  const auto mask = static_cast<HashBits<T>>(~std::uint64_t{0} >> (64 - width));
  draw(stretch, pattern.positive_share, out, [mask](HashBits<T> bits) {
    const auto whole = static_cast<Whole>(bits & mask);
    return static_cast<T>(whole + (whole == 0));
  });
}

template <class T>
void draw_real(const Pattern& pattern, const Stretch& stretch, T* out) {
  const double low = pattern.low;
  const double range = pattern.high - low;
  if (pattern.spread == Pattern::Spread::even) {
    // Adding before multiplying leaves nothing to fuse, so every loop gives the same bits.
    const auto shift = static_cast<T>(low / range - 1);
    const auto scale = static_cast<T>(range);
    draw(stretch, pattern.positive_share, out,
         [=](HashBits<T> bits) { return (with_mantissa<T>(bits) + shift) * scale; });
  } else {
    draw(stretch, pattern.positive_share, out, [=](HashBits<T> bits) {
      const auto exponent = static_cast<int>(hash(bits, 0) % static_cast<std::uint64_t>(range));
      return std::ldexp(with_mantissa<T>(bits), static_cast<int>(low) + exponent);
    });
  }
}

template <class T>
T saturated(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    if (value <= static_cast<double>(Limits::min())) return Limits::min();
  }
  return static_cast<T>(value);
}

template <class T>
void sprinkle(const Pattern& pattern, const Stretch& stretch, T* out) {
  const WordHash choose(hash(stretch.key, 2));
  const auto at_most = static_cast<std::uint32_t>(pattern.sprinkled_share * 0xffffffffU);
  std::uint32_t lowest = ~0U;
  for (std::uint32_t i = 0; i < stretch.count; ++i) {
    lowest = std::min(lowest, choose(stretch.start + i));
  }
  if (lowest > at_most) return;
  for (std::uint32_t i = 0; i < stretch.count; ++i) {
    const std::uint32_t word = choose(stretch.start + i);
    if (word > at_most) continue;
    out[i] = saturated<T>(pattern.sprinkled[hash(stretch.key, word) % pattern.sprinkled.size()]);
  }
}

template <class T>
void generate_typed(const Source& source, std::int64_t first, std::int64_t n, T* out) {
  const Pattern& pattern = source.pattern;
  for (std::int64_t done = 0; done < n;) {
    const std::int64_t start = (first + done) % page_lanes;
    const std::int64_t count = std::min(page_lanes - start, n - done);
    const Stretch stretch{hash(source.key, (first + done) / page_lanes),
                          static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(count)};
    if (std::is_integral_v<T> || pattern.spread == Pattern::Spread::whole) {
      draw_whole(pattern, stretch, out + done);
    } else if constexpr (std::is_floating_point_v<T>) {
      draw_real(pattern, stretch, out + done);
    }
    if (pattern.sprinkled_share > 0) sprinkle(pattern, stretch, out + done);
    done += count;
  }
  for (const Plant& plant : pattern.planted) {
    const std::int64_t at = plant.index * lane_count(source.dtype) - first;
    if (at >= 0 && at < n) out[at] = saturated<T>(plant.value);
  }
}

template <class Wide>
void generate_wide(const Source& source, std::int64_t first, std::int64_t n, Wide* out) {
  visit_lane(source.dtype, [&](auto zero) {
    decltype(zero) lanes[block_size];
    generate_typed(source, first, n, lanes);
    std::copy_n(lanes, n, out);
  });
}

}  // namespace

std::uint64_t hash(std::uint64_t key, std::uint64_t value) {
  std::uint64_t x = key + (value + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

void generate(const Source& source, std::int64_t first, std::int64_t n, void* out) {
  const std::int64_t lanes = lane_count(source.dtype);
  visit_lane(source.dtype, [&](auto zero) {
    generate_typed(source, first * lanes, n * lanes, static_cast<decltype(zero)*>(out));
  });
}

void generate_lanes(const Source& source, std::int64_t first, std::int64_t n, double* out) {
  generate_wide(source, first, n, out);
}

void generate_lanes(const Source& source, std::int64_t first, std::int64_t n, std::int64_t* out) {
  generate_wide(source, first, n, out);
}

}  // namespace gpukit::reference
