// The types in which the kernels compute, so that integers wrap instead of overflowing.
#pragma once

#include <type_traits>

namespace gpukit::simd::detail {

/// An integer's unsigned counterpart; a real stays itself.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

template <class T>
Wrapping<T>* wrapping(T* elements) {
  return reinterpret_cast<Wrapping<T>*>(elements);
}

}  // namespace gpukit::simd::detail
