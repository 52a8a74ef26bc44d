// Neighbouring elements that one thread moves with one access of up to 16 bytes.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace gpukit::cuda_kernels {

inline constexpr std::size_t widest_access = 16;

template <class T>
concept Packable = std::has_single_bit(sizeof(T)) && sizeof(T) <= widest_access &&
                   std::is_default_constructible_v<T>;

/// As many elements of each type as there is room for of the widest.
template <class... T>
inline constexpr int pack_size = widest_access / std::max({sizeof(T)...});

template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T at[N];
};

template <int N, class... T>
bool starts_a_pack(const T*... data) {
  return ((reinterpret_cast<std::uintptr_t>(data) % (N * sizeof(T)) == 0) && ...);
}

template <int N, class T>
__device__ Pack<T, N> load_pack(const T* data) {
  return *reinterpret_cast<const Pack<T, N>*>(data);
}

}  // namespace gpukit::cuda_kernels
