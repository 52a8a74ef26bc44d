// Flat element-wise CUDA kernels: one thread for each pack.
#pragma once

#include "gpukit/array/cuda/launch.hpp"
#include "gpukit/array/cuda/pack.hpp"

namespace gpukit::cuda_kernels {

template <class Out, int N, class Kernel, class... In>
__device__ Pack<Out, N> transform_pack(const Kernel& kernel, Index first, const Pack<In, N>... in) {
  Pack<Out, N> out;
#pragma unroll
  for (int k = 0; k < N; ++k) out.at[k] = static_cast<Out>(kernel(first + k, in.at[k]...));
  return out;
}

template <int N, class Kernel, class Out, class... In>
__global__ void __launch_bounds__(block_size)
    transform_packs(Index n, Kernel kernel, Out* out, const In*... in) {
  const Index first = thread_number() * N;
  if (first + N <= n) {
    *reinterpret_cast<Pack<Out, N>*>(out + first) =
        transform_pack<Out, N>(kernel, first, load_pack<N>(in + first)...);
    return;
  }
#pragma unroll 1
  for (Index i = first; i < n; ++i) out[i] = static_cast<Out>(kernel(i, in[i]...));
}

/// False, with nothing done, unless every operand starts on a pack's boundary.
template <class Kernel, class Out, class... In>
bool transform(const Kokkos::Cuda& exec, const char* label, Index n, const Kernel& kernel, Out* out,
               const In*... in) {
  constexpr int per_thread = pack_size<Out, In...>;
  if (!starts_a_pack<per_thread>(out, in...)) return false;
  launch(exec, label, [&](cudaStream_t stream) {
    const unsigned blocks = blocks_for(n, block_size * per_thread);
    transform_packs<per_thread><<<blocks, block_size, 0, stream>>>(n, kernel, out, in...);
  });
  return true;
}

}  // namespace gpukit::cuda_kernels
