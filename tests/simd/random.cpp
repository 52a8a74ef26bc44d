// Random numbers against the documented mapping, computed one element at a time.
#include <array>
#include <cmath>
#include <numbers>

#include "support.hpp"

namespace gpukit::simd::testing {
namespace {

using Block = std::array<std::uint32_t, 4>;

constexpr RandomSequence sequence{0xFEDCBA98F6543210, 0x8123456789ABCDEF};

/// Just short of where the block counter carries into its second word.
template <class T>
constexpr int64_t late_start = (int64_t{1} << 32) * (16 / sizeof(T)) - 37;

Block philox(uint64_t block) {
  const auto low = [](uint64_t x) { return static_cast<std::uint32_t>(x); };
  Block w{low(block), low(block >> 32), low(sequence.stream), low(sequence.stream >> 32)};
  std::uint32_t key0 = low(sequence.seed);
  std::uint32_t key1 = low(sequence.seed >> 32);
  for (int round = 0; round < 10; ++round, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
    const uint64_t a = uint64_t{0xD2511F53} * w[0];
    const uint64_t b = uint64_t{0xCD9E8D57} * w[2];
    w = {low(b >> 32) ^ w[1] ^ key0, low(b), low(a >> 32) ^ w[3] ^ key1, low(a)};
  }
  return w;
}

template <class T>
T uniform_element(int64_t i) {
  constexpr int64_t per_block = 16 / sizeof(T);
  const Block block = philox(i / per_block);
  uint64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(block.data()) + i % per_block * sizeof(T),
              sizeof(T));
  if constexpr (std::is_same_v<T, float>) return static_cast<float>(bits >> 8) * 0x1p-24F;
  if constexpr (std::is_same_v<T, double>) return static_cast<double>(bits >> 11) * 0x1p-53;
  return static_cast<T>(bits);
}

template <class T>
double normal_element(int64_t i) {
  const double radius = std::sqrt(-2 * std::log(1.0 - uniform_element<T>(i / 2 * 2)));
  const double angle = 2 * std::numbers::pi * uniform_element<T>(i / 2 * 2 + 1);
  return radius * (i % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

}  // namespace

TEST_CASE("Philox gives its published answer for a zero counter and key") {
  on_every_target([] {
    Block words{};
    uniform(reinterpret_cast<int32_t*>(words.data()), 4, 0, {}, Store::cached);
    CHECK(words == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  });
}

TEST_CASE_TEMPLATE("uniform values follow the documented mapping", T, SUMMABLE_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n > 5000) return;
    const int64_t first = at.offset == 1 ? 0 : late_start<T>;
    const Buffer<T> out(at);
    uniform(out.data(), at.n, first, sequence, at.store);
    CHECK(out.first_mismatch([&](int64_t i) { return uniform_element<T>(first + i); }) == -1);
  });
}

TEST_CASE_TEMPLATE("normal values follow the documented mapping", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n > 5000) return;
    const int64_t first = at.offset == 1 ? 0 : late_start<T>;
    const Buffer<T> out(at);
    normal(out.data(), at.n, first, sequence, at.store);
    int64_t astray = 0;
    for (int64_t i = 0; i < at.n; ++i) {
      const double error = std::abs(out[i] - normal_element<T>(first + i));
      astray += !(error <= 32 * std::numeric_limits<T>::epsilon());
    }
    CHECK(astray == 0);
  });
}

}  // namespace gpukit::simd::testing
