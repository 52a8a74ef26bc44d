// Expects random numbers: by their known values, and by their statistics.
#pragma once

#include <array>
#include <cstdint>

#include "gpukit/reference/expectation.hpp"

namespace gpukit::reference {

enum class Distribution { uniform, normal };

/// Philox4x32-10, written from its definition.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key);

/// Range, moments, distribution function and absence of repeats. The bounds hold for any number of
/// values, and a sound generator breaks one of them less than once in 10^8 outputs.
Validation check_distribution(const Storage& output, Distribution distribution, Promise promise);

/// Two calls, which must differ and pass `check_distribution`. The array library must also give,
/// in call k, stream k of `seed`: so its values are the same on every backend and thread count.
Expectation random_values(DType dtype, Distribution distribution, Promise promise,
                          std::uint64_t seed);

}  // namespace gpukit::reference
