// The known answers of the array library's generator.
#include "gpukit/reference/random.hpp"

#include <cstring>
#include <limits>
#include <memory>
#include <numbers>

#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/tally.hpp"

namespace gpukit::reference {
namespace {

/// In ULP of the radius: the angle's own rounding is worth 4, and the functions the rest.
constexpr double normal_ulp = 16;

struct Stream {
  std::uint64_t seed;
  std::uint64_t number;
};

template <class T>
T uniform_from(const std::byte* slot) {
  if constexpr (std::is_integral_v<T>) {
    T value;
    std::memcpy(&value, slot, sizeof value);
    return value;
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr int digits = std::numeric_limits<T>::digits;
    return static_cast<T>(uniform_from<Bits>(slot) >> (8 * sizeof(T) - digits)) /
           static_cast<T>(Bits{1} << digits);
  }
}

/// The sequence is the generator's 16-byte blocks end to end. `first` is the start of a block.
template <class T>
void uniform_values(Stream stream, std::int64_t first, std::int64_t n, T* out) {
  constexpr std::int64_t slots = 16 / sizeof(T);
  const auto low = [](std::uint64_t word) { return static_cast<std::uint32_t>(word); };
  for (std::int64_t i = 0; i < n; i += slots) {
    const std::uint64_t block = (first + i) / slots;
    const auto words =
        philox({low(block), low(block >> 32), low(stream.number), low(stream.number >> 32)},
               {low(stream.seed), low(stream.seed >> 32)});
    const auto* bytes = reinterpret_cast<const std::byte*>(words.data());
    for (std::int64_t slot = 0; slot < slots && i + slot < n; ++slot) {
      out[i + slot] = uniform_from<T>(bytes + slot * sizeof(T));
    }
  }
}

/// Box and Muller's transform of each pair of uniform values, or just its radius.
template <class T>
BlockFunction normal_values(Stream stream, bool radius_only) {
  return [=](const void* const*, std::int64_t first, std::int64_t n, void* out) {
    using Wide = std::conditional_t<sizeof(T) == 4, double, long double>;
    T uniform[block_size];
    uniform_values(stream, first, n + n % 2, uniform);
    for (std::int64_t i = 0; i < n; i += 2) {
      const Wide radius = std::sqrt(-2 * std::log(1 - static_cast<double>(uniform[i])));
      const Wide angle = 2 * std::numbers::pi_v<Wide> * uniform[i + 1];
      T* pair = static_cast<T*>(out) + i;
      pair[0] = radius_only ? radius : radius * std::cos(angle);
      if (i + 1 < n) pair[1] = radius_only ? radius : radius * std::sin(angle);
    }
  };
}

Formula known_answers(DType dtype, Distribution distribution, Stream stream) {
  return visit_lane(dtype, [&](auto zero) -> Formula {
    using T = decltype(zero);
    if constexpr (std::is_floating_point_v<T>) {
      if (distribution == Distribution::normal) {
        return {dtype, 0, normal_values<T>(stream, false), normal_ulp,
                normal_values<T>(stream, true)};
      }
    }
    return {dtype, 0, [=](const void* const*, std::int64_t first, std::int64_t n, void* out) {
              uniform_values(stream, first, n, static_cast<T*>(out));
            }};
  });
}

/// Enough of the output that two sound calls never agree on it by chance; else nothing.
std::string opening_bytes(const Storage& output) {
  const std::int64_t n = 16 / size_of(output.dtype);
  if (element_count(output.placement.shape) < n) return {};
  Block spare;
  return {reinterpret_cast<const char*>(read_elements(output, 0, n, spare)), 16};
}

}  // namespace

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ key[0],
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ key[1],
               static_cast<std::uint32_t>(first)};
    key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
  }
  return counter;
}

Expectation random_values(DType dtype, Distribution distribution, Promise promise,
                          std::uint64_t seed) {
  const auto previous = std::make_shared<std::string>();
  const auto check = [=](const Evidence& seen) {
    Validation validation = check_distribution(seen.output, distribution, promise);

    const std::string opening = opening_bytes(seen.output);
    Tally calls(dtype);
    calls.require(opening.empty() || opening != *previous, "repeat", "the previous call's values",
                  "new values");
    *previous = opening;
    if (calls.found().mismatches > 0) merge(validation, calls.found());
    if (promise == Promise::kokkos) return validation;

    const Stream stream{seed, static_cast<std::uint64_t>(seen.earlier_calls)};
    Validation known = check_elementwise(known_answers(dtype, distribution, stream), seen);
    return known.mismatches == 0 && validation.mismatches > 0 ? validation : known;
  };
  return {{"first call", {}, check}, {"next call", {}, check}};
}

}  // namespace gpukit::reference
