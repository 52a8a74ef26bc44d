// Arithmetic that touches next to no memory, as a measure of a core's limit.
#pragma once

#include <cstdint>

namespace gpukit::simd {

inline constexpr int chain_steps = 1024;

/// Starts from x, and takes `chain_steps` steps of x = factor x + term. For `float` and `double`.
/// Multiples of 384 elements keep every unit busy.
template <class T>
void multiply_add_chains(T* out, const T* x, std::int64_t n, T factor, T term);

}  // namespace gpukit::simd
