// Device memory from a stream-ordered pool, so that neither allocating nor freeing waits.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "gpukit/array/cuda/launch.hpp"
#include "gpukit/array/detail/native.hpp"

namespace gpukit::cuda_kernels {

/// The library's own pool on the space's device, or null if the device has no pools. Between
/// arrays it keeps at most an eighth of the card, and Kokkos::finalize gives that back.
inline cudaMemPool_t pool_of(const Kokkos::Cuda& exec) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = pools.try_emplace(exec.cuda_device(), nullptr);
  if (!is_new) return entry->second;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, exec.cuda_device()};
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  std::uint64_t kept = exec.cuda_device_prop().totalGlobalMem / 8;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "gpukit::allocate");
  Kokkos::push_finalize_hook([pool] { cudaMemPoolDestroy(pool); });
  return entry->second = pool;
}

/// Null where the pool cannot serve, which leaves the allocation, or its error, to Kokkos.
inline std::shared_ptr<void> allocate_from_pool(const Kokkos::Cuda& exec, Index bytes) {
  cudaMemPool_t pool = pool_of(exec);
  void* data = nullptr;
  if (pool == nullptr ||
      cudaMallocFromPoolAsync(&data, bytes, pool, exec.cuda_stream()) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  return {data, [exec](void* freed) { cudaFreeAsync(freed, exec.cuda_stream()); }};
}

}  // namespace gpukit::cuda_kernels

template <>
struct gpukit::detail::NativePool<Kokkos::Cuda> {
  static std::shared_ptr<void> allocate(const Kokkos::Cuda& exec, Index bytes) {
    return cuda_kernels::allocate_from_pool(exec, bytes);
  }
};
