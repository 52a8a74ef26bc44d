// Random elements in device code, with the mapping from Philox4x32-10 that lib/gpukit/simd
// documents.
#pragma once

#include <cstdint>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/detail/positioned.hpp"
#include "gpukit/array/functors.hpp"
#include "gpukit/simd/random.hpp"

namespace gpukit::detail {

/// Sixteen random bytes.
struct RandomBlock {
  std::uint64_t low;
  std::uint64_t high;

  GPUKIT_FUNCTION static RandomBlock at(simd::RandomSequence sequence, std::uint64_t block) {
    std::uint32_t w0 = half(block, 0), w1 = half(block, 1);
    std::uint32_t w2 = half(sequence.stream, 0), w3 = half(sequence.stream, 1);
    std::uint32_t key0 = half(sequence.seed, 0), key1 = half(sequence.seed, 1);
    for (int round = 0; round < 10; ++round) {
      const std::uint64_t product0 = std::uint64_t{0xD2511F53} * w0;
      const std::uint64_t product1 = std::uint64_t{0xCD9E8D57} * w2;
      w0 = half(product1, 1) ^ w1 ^ key0;
      w1 = half(product1, 0);
      w2 = half(product0, 1) ^ w3 ^ key1;
      w3 = half(product0, 0);
      key0 += 0x9E3779B9;
      key1 += 0xBB67AE85;
    }
    return {w0 | std::uint64_t{w1} << 32, w2 | std::uint64_t{w3} << 32};
  }

  template <class T>
  GPUKIT_FUNCTION T uniform(int slot) const {
    const int byte = slot * static_cast<int>(sizeof(T));
    const std::uint64_t bits = (byte < 8 ? low : high) >> (byte % 8 * 8);
    if constexpr (std::is_same_v<T, float>) {
      return static_cast<float>(static_cast<std::uint32_t>(bits) >> 8) * 0x1p-24F;
    } else if constexpr (std::is_same_v<T, double>) {
      return static_cast<double>(bits >> 11) * 0x1p-53;
    } else if constexpr (std::is_same_v<T, bool>) {
      return (bits & 1) != 0;
    } else {
      return static_cast<T>(bits);
    }
  }

  /// Box and Muller's method on a pair of slots. As 1 - u is never 0, the result is finite.
  template <class T>
  GPUKIT_FUNCTION T normal(int slot) const {
    const T radius = kokkos_math::sqrt(-2 * kokkos_math::log(1 - uniform<T>(slot & ~1)));
    const T angle = static_cast<T>(6.283185307179586) * uniform<T>(slot | 1);
    return radius * (slot % 2 == 0 ? kokkos_math::cos(angle) : kokkos_math::sin(angle));
  }

 private:
  GPUKIT_FUNCTION static std::uint32_t half(std::uint64_t value, int which) {
    return static_cast<std::uint32_t>(value >> (32 * which));
  }
};

enum class Distribution { uniform, normal };

template <class T, Distribution D>
struct RandomElement {
  static constexpr int per_block = 16 / sizeof(T);

  simd::RandomSequence sequence;

  GPUKIT_FUNCTION T operator()(const KernelContext& context) const {
    const auto index = static_cast<std::uint64_t>(context.index);
    return from(RandomBlock::at(sequence, index / per_block), static_cast<int>(index % per_block));
  }

  /// A complex number takes two consecutive reals.
  GPUKIT_FUNCTION static T from(const RandomBlock& block, int slot) {
    if constexpr (is_complex<T>) {
      using Part = RandomElement<typename T::value_type, D>;
      return T(Part::from(block, 2 * slot), Part::from(block, 2 * slot + 1));
    } else if constexpr (D == Distribution::uniform) {
      return block.uniform<T>(slot);
    } else {
      return block.normal<T>(slot);
    }
  }
};

}  // namespace gpukit::detail
