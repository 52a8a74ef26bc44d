// Runs CUDA kernels on an execution space's stream, as Kokkos runs its own.
#pragma once

#include <cstdint>
#include <string>

#include "gpukit/array/compat.hpp"
#include "gpukit/array/shape.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit::cuda_kernels {

inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;

inline void check(cudaError_t status, const char* label) {
  if (status != cudaSuccess) throw Error(std::string(label) + ": " + cudaGetErrorString(status));
}

inline unsigned blocks_for(Index items, Index per_block = block_size) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

__device__ inline Index thread_number() { return blockIdx.x * Index{block_size} + threadIdx.x; }

/// Calls `enqueue(stream)` on the space's device, under a label that Kokkos Tools see.
template <class Enqueue>
void launch(const Kokkos::Cuda& exec, const char* label, const Enqueue& enqueue) {
  const bool profiled = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (profiled) Kokkos::Tools::beginParallelFor(label, detail::profiling_id(exec), &id);
  check(cudaSetDevice(exec.cuda_device()), label);
  enqueue(exec.cuda_stream());
  check(cudaGetLastError(), label);
  if (profiled) Kokkos::Tools::endParallelFor(id);
}

}  // namespace gpukit::cuda_kernels
