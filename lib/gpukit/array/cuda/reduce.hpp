// Flat CUDA reductions: each block folds interleaved packs, and one more block folds the blocks.
#pragma once

#include <algorithm>
#include <cub/block/block_reduce.cuh>

#include "gpukit/array/cuda/launch.hpp"
#include "gpukit/array/cuda/pack.hpp"
#include "gpukit/array/detail/storage.hpp"

namespace gpukit::cuda_kernels {

/// A fold's operation, as CUB calls it.
template <class Fold>
struct Combine {
  using State = typename Fold::State;
  Fold fold;
  __device__ State operator()(const State& a, const State& b) const { return fold.combine(a, b); }
};

/// Of the first `valid` threads' states; only thread 0 gets it.
template <class Fold, class State = typename Fold::State>
__device__ State fold_block(const Fold& fold, const State& state, Index valid) {
  using Reduce = cub::BlockReduce<State, block_size>;
  __shared__ typename Reduce::TempStorage shared;
  const int count = valid < block_size ? static_cast<int>(valid) : block_size;
  return Reduce(shared).Reduce(state, Combine<Fold>{fold}, count);
}

template <int N, class Fold, class... In>
__device__ typename Fold::State fold_pack(const Fold& fold, Index first, const Pack<In, N>... in) {
  typename Fold::State state = fold.lift(first, in.at[0]...);
#pragma unroll
  for (int k = 1; k < N; ++k) state = fold.combine(state, fold.lift(first + k, in.at[k]...));
  return state;
}

/// Every block must have a pack. A fold has no neutral value, so a thread starts from its first.
template <int N, class Fold, class... In>
__global__ void __launch_bounds__(block_size)
    fold_packs(Index packs, Fold fold, typename Fold::State* totals, const In*... in) {
  const Index step = gridDim.x * Index{block_size};
  const auto at = [&](Index pack) {
    return fold_pack<N>(fold, pack * N, load_pack<N>(in + pack * N)...);
  };
  Index pack = thread_number();
  auto state = at(pack < packs ? pack : 0);
#pragma unroll 4
  for (pack += step; pack < packs; pack += step) state = fold.combine(state, at(pack));
  state = fold_block(fold, state, packs - blockIdx.x * Index{block_size});
  if (threadIdx.x == 0) totals[blockIdx.x] = state;
}

/// Folds the blocks' totals, and then the elements from `tail` on, which fill no pack.
template <class Fold, class Out, class... In>
__global__ void __launch_bounds__(block_size)
    finish_fold(Index n, Index tail, Fold fold, const typename Fold::State* totals, int blocks,
                Out* out, const In*... in) {
  int block = threadIdx.x;
  auto state = totals[block < blocks ? block : 0];
  for (block += block_size; block < blocks; block += block_size) {
    state = fold.combine(state, totals[block]);
  }
  state = fold_block(fold, state, blocks);
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (Index i = tail; i < n; ++i) state = fold.combine(state, fold.lift(i, in[i]...));
  *out = static_cast<Out>(fold.finish(fold.combine(fold.start, state), n));
}

/// False, with nothing done, unless every input starts with a whole pack on a pack's boundary.
template <class Fold, class Out, class... In>
bool reduce(const Kokkos::Cuda& exec, const char* label, Index n, const Fold& fold, Out* out,
            const In*... in) {
  constexpr int per_pack = pack_size<In...>;
  constexpr int blocks_per_processor = 32;
  const Index packs = n / per_pack;
  if (packs == 0 || !starts_a_pack<per_pack>(in...)) return false;
  const int blocks =
      std::min<Index>(blocks_for(packs, 4 * block_size),
                      exec.cuda_device_prop().multiProcessorCount * blocks_per_processor);
  auto* totals = detail::workspace<typename Fold::State>(exec, blocks);
  launch(exec, label, [&](cudaStream_t stream) {
    fold_packs<per_pack><<<blocks, block_size, 0, stream>>>(packs, fold, totals, in...);
    finish_fold<<<1, block_size, 0, stream>>>(n, packs * per_pack, fold, totals, blocks, out,
                                              in...);
  });
  return true;
}

}  // namespace gpukit::cuda_kernels
