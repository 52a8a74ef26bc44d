// Flat CUDA `findall`: each warp marks a group of elements with bits, and later lists its marks.
//
// cub::DeviceSelect needs room for every index before it knows how many there are. With the marks,
// the input is still read only once, and the result is allocated at its true size.
#pragma once

#include <cstdint>
#include <cub/warp/warp_reduce.cuh>

#include "gpukit/array/cuda/scan.hpp"
#include "gpukit/array/detail/fold.hpp"
#include "gpukit/array/detail/function_ref.hpp"

namespace gpukit::cuda_kernels {

inline constexpr unsigned all_lanes = ~0U;
inline constexpr int warps_per_block = block_size / warp_size;
/// One word of marks for each lane of a warp.
inline constexpr int group_size = warp_size * warp_size;

template <class Predicate, class In>
__global__ void __launch_bounds__(block_size)
    mark_groups(Index n, Predicate predicate, unsigned* marks, Index* counts, const In* in) {
  using Sum = cub::WarpReduce<int>;
  __shared__ typename Sum::TempStorage shared[warps_per_block];
  const int lane = threadIdx.x % warp_size;
  const Index group = thread_number() / warp_size;
  const Index first = group * group_size + lane;

  // All the loads come before the first vote, so that they are in flight together.
  unsigned column = 0;
  if ((group + 1) * group_size <= n) {
#pragma unroll
    for (int row = 0; row < warp_size; ++row) {
      column |= (predicate(in[first + row * warp_size]) ? 1U : 0U) << row;
    }
  } else {
    for (int row = 0; first + row * warp_size < n; ++row) {
      column |= (predicate(in[first + row * warp_size]) ? 1U : 0U) << row;
    }
  }
  marks[thread_number()] = column;
  const int count = Sum(shared[threadIdx.x / warp_size]).Sum(__popc(column));
  if (lane == 0) counts[group] = count;
}

/// Gathers a group's positions in shared memory first, so that the warp writes them side by side.
template <class Position>
__global__ void __launch_bounds__(block_size)
    list_marks(const unsigned* marks, const Index* ends, Position* out) {
  __shared__ std::uint16_t shared[warps_per_block][group_size];
  std::uint16_t* found = shared[threadIdx.x / warp_size];
  const int lane = threadIdx.x % warp_size;
  const Index group = thread_number() / warp_size;
  const unsigned column = marks[thread_number()];
  const Index end = ends[group];

  int count = 0;
#pragma unroll
  for (int row = 0; row < warp_size; ++row) {
    const bool selected = (column >> row & 1) != 0;
    const unsigned votes = __ballot_sync(all_lanes, selected);
    if (selected) found[count + __popc(votes & ((1U << lane) - 1))] = row * warp_size + lane;
    count += __popc(votes);
  }
  __syncwarp();
  for (int k = lane; k < count; k += warp_size)
    out[end - count + k] = group * group_size + found[k];
}

template <class Predicate, class In>
void find(const Kokkos::Cuda& exec, const char* label, Index n, const Predicate& predicate,
          detail::FunctionRef<Index*(Index)> allocate, const In* in) {
  const unsigned blocks = blocks_for(n, warps_per_block * group_size);
  const Index groups = blocks * Index{warps_per_block};
  const Index words = groups * warp_size;
  auto tiles = tiles_for<Index, Index, Index>(groups);
  auto* marks = reinterpret_cast<unsigned*>(detail::workspace<char>(
      exec, words * sizeof(unsigned) + groups * sizeof(Index) + tiles.bytes()));
  auto* counts = reinterpret_cast<Index*>(marks + words);
  auto* total = detail::workspace<Index>(exec, 1, MemoryKind::pinned);

  launch(exec, label, [&](cudaStream_t stream) {
    mark_groups<<<blocks, block_size, 0, stream>>>(n, predicate, marks, counts, in);
    enqueue_scan(stream, groups, detail::Fold<Index, op::Add>{0}, false, tiles, counts + groups,
                 counts, counts);
    check(cudaMemcpyAsync(total, counts + groups - 1, sizeof(Index), cudaMemcpyDefault, stream),
          label);
  });
  exec.fence();
  Index* out = allocate(*total);
  if (out == nullptr) return;
  launch(exec, label, [&](cudaStream_t stream) {
    list_marks<<<blocks, block_size, 0, stream>>>(marks, counts, out);
  });
}

}  // namespace gpukit::cuda_kernels
