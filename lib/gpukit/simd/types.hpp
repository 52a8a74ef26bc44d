// The element types that the kernels are compiled for.
#pragma once

#include <cstdint>
#include <type_traits>

namespace gpukit::simd {

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

/// The kernels' templates link only for the set of types that their comment names.
template <class T>
inline constexpr bool is_real = is_one_of<T, float, double>;

template <class T>
inline constexpr bool is_arithmetic = is_real<T> || is_one_of<T, std::int32_t, std::int64_t>;

template <class T>
inline constexpr bool is_summable =
    is_arithmetic<T> || is_one_of<T, std::int8_t, std::uint8_t, std::int16_t, std::uint64_t>;

/// Behind a struct, because g++ and clang mangle these expressions differently in a signature.
template <class T>
struct Results {
  using Wide =
      std::conditional_t<std::is_floating_point_v<T>, double,
                         std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
  using Scanned = std::conditional_t<std::is_floating_point_v<T>, T, Wide>;
};

/// What a chunk's sum or product is returned in, so that combining chunks loses nothing: `double`,
/// or the 64-bit integer of the same signedness.
template <class T>
using Wide = typename Results<T>::Wide;

/// What a scan writes: reals keep their type and integers widen.
template <class T>
using Scanned = typename Results<T>::Scanned;

}  // namespace gpukit::simd
