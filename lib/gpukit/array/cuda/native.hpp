// Offers the CUDA kernels for the types that they suit; the portable kernels take the rest.
#pragma once

#include "gpukit/array/cuda/reduce.hpp"
#include "gpukit/array/cuda/transform.hpp"
#include "gpukit/array/detail/native.hpp"
#include "gpukit/array/detail/unbounded.hpp"

#ifdef GPUKIT_CUDA_LOOK_BACK
#include "gpukit/array/cuda/find.hpp"
#include "gpukit/array/cuda/scan.hpp"
#endif

namespace gpukit::detail {

template <>
struct NativeKernels<Kokkos::Cuda> : NoNativeKernels {
  template <class... T>
  static constexpr bool packable = (cuda_kernels::Packable<T> && ...);

  template <class Kernel, class Out, class... In>
  static bool transform(const Kokkos::Cuda& exec, const char* label, Index n, const Kernel& kernel,
                        Out* out, const In*... in) {
    if constexpr (packable<Out, In...>) {
      return cuda_kernels::transform(exec, label, n, kernel, out, in...);
    } else {
      return false;
    }
  }

  template <class Fold, class Out, class... In>
  static bool reduce(const Kokkos::Cuda& exec, const char* label, Index n, const Fold& fold,
                     Out* out, const In*... in) {
    if constexpr (packable<typename Fold::State, In...>) {
      return cuda_kernels::reduce(exec, label, n, unbounded<In...>(fold), out, in...);
    } else {
      return false;
    }
  }

#ifdef GPUKIT_CUDA_LOOK_BACK
  template <class Fold, class Out, class In>
  static bool scan(const Kokkos::Cuda& exec, const char* label, Index n, const Fold& fold,
                   bool exclusive, Out* out, const In* in) {
    constexpr bool suits = packable<typename Fold::State, Out, In>;
    // Every part is a stretch of the line, so a sum's is at most twice the largest prefix. That
    // leaves too little to gain from a wider state, which would slow the look-back.
    if constexpr (suits && std::is_same_v<decltype(Fold::operation), op::Add>) {
      cuda_kernels::scan(exec, label, n, fold, exclusive, out, in);
    } else if constexpr (suits) {
      cuda_kernels::scan(exec, label, n, unbounded<In>(fold), exclusive, out, in);
    }
    return suits;
  }

  template <class Predicate, class In>
  static bool find(const Kokkos::Cuda& exec, const char* label, Index n, const Predicate& predicate,
                   FunctionRef<Index*(Index)> allocate, const In* in) {
    cuda_kernels::find(exec, label, n, predicate, allocate, in);
    return true;
  }
#endif
};

}  // namespace gpukit::detail
