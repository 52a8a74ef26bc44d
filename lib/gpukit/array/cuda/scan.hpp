// Flat CUDA scans in one pass, from CUB's block scan and its decoupled look-back.
//
// cub::DeviceScan holds every element in the running value's type, which for `float` is `double`
// here. This kernel widens only one total a thread, so a tile holds twice the elements.
// Only this file uses CUB's agent layer, and compat.hpp bounds the versions for which it is used.
#pragma once

#include <algorithm>
#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "gpukit/array/cuda/reduce.hpp"

namespace gpukit::cuda_kernels {

/// What each tile has published to those after it.
template <class State>
struct Tiles {
  cub::ScanTileState<State> states;
  int count;

  explicit Tiles(int tiles) : count(tiles) {}

  std::size_t bytes() {
    std::size_t needed = 0;
    states.AllocationSize(count, needed);
    return needed;
  }
};

template <class State>
__global__ void reset_tiles(Tiles<State> tiles) {
  tiles.states.InitializeStatus(tiles.count);
}

/// Elements for each thread: about the most that 48 KiB of shared memory hold, since every tile
/// waits for a look-back. An odd number keeps a warp's threads on different memory banks.
template <class Out, class In>
inline constexpr int scan_items = 176 / std::max({sizeof(Out), sizeof(In), sizeof(int)}) - 1;

/// The fold of everything before this thread's elements, from the fold of those elements.
template <class Fold, class State>
__device__ State prefix_of_thread(const Fold& fold, Tiles<State>& tiles, const State& total) {
  using Scan = cub::BlockScan<State, block_size, cub::BLOCK_SCAN_WARP_SCANS>;
  using LookBack = cub::TilePrefixCallbackOp<State, Combine<Fold>, cub::ScanTileState<State>>;
  __shared__ typename Scan::TempStorage for_scan;
  __shared__ typename LookBack::TempStorage for_look_back;
  const Combine<Fold> combine{fold};
  State prefix;
  if (blockIdx.x == 0) {
    State whole;
    Scan(for_scan).ExclusiveScan(total, prefix, fold.start, combine, whole);
    if (threadIdx.x == 0) tiles.states.SetInclusive(0, combine(fold.start, whole));
  } else {
    LookBack look_back(tiles.states, for_look_back, combine, blockIdx.x);
    Scan(for_scan).ExclusiveScan(total, prefix, combine, look_back);
  }
  return prefix;
}

template <class Fold, class Out, class In>
__global__ void __launch_bounds__(block_size)
    scan_tiles(Index n, Fold fold, bool exclusive, Tiles<typename Fold::State> tiles, Out* out,
               const In* in) {
  constexpr int items = scan_items<Out, In>;
  constexpr int tile = items * block_size;
  using Load = cub::BlockLoad<In, block_size, items, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Store = cub::BlockStore<Out, block_size, items, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
  } shared;

  // Whatever pads the last tile comes after every real element, and so changes no prefix.
  const Index first = blockIdx.x * Index{tile};
  const bool whole = n - first >= tile;
  const auto rest = static_cast<int>(n - first);
  In x[items];
  whole ? Load(shared.load).Load(in + first, x)
        : Load(shared.load).Load(in + first, x, rest, in[first]);

  typename Fold::State state = fold.lift(0, x[0]);
#pragma unroll
  for (int k = 1; k < items; ++k) state = fold.combine(state, fold.lift(0, x[k]));
  state = prefix_of_thread(fold, tiles, state);

  Out y[items];
#pragma unroll
  for (int k = 0; k < items; ++k) fold.advance(state, y[k], x[k], exclusive);
  __syncthreads();
  whole ? Store(shared.store).Store(out + first, y)
        : Store(shared.store).Store(out + first, y, rest);
}

template <class State, class Out, class In>
Tiles<State> tiles_for(Index n) {
  return Tiles<State>(static_cast<int>(blocks_for(n, scan_items<Out, In> * block_size)));
}

/// `scratch` has `tiles.bytes()` bytes.
template <class Fold, class Out, class In>
void enqueue_scan(cudaStream_t stream, Index n, const Fold& fold, bool exclusive,
                  Tiles<typename Fold::State> tiles, void* scratch, Out* out, const In* in) {
  check(tiles.states.Init(tiles.count, scratch, tiles.bytes()), "gpukit::scan");
  reset_tiles<<<blocks_for(tiles.count), block_size, 0, stream>>>(tiles);
  scan_tiles<<<tiles.count, block_size, 0, stream>>>(n, fold, exclusive, tiles, out, in);
}

template <class Fold, class Out, class In>
void scan(const Kokkos::Cuda& exec, const char* label, Index n, const Fold& fold, bool exclusive,
          Out* out, const In* in) {
  auto tiles = tiles_for<typename Fold::State, Out, In>(n);
  void* scratch = detail::workspace<char>(exec, tiles.bytes());
  launch(exec, label, [&](cudaStream_t stream) {
    enqueue_scan(stream, n, fold, exclusive, tiles, scratch, out, in);
  });
}

}  // namespace gpukit::cuda_kernels
