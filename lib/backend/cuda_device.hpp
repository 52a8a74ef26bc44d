// What the CUDA runtime adds to a Kokkos device: the card's identity, its clock and its free
// memory.
#pragma once

#include "gpukit/backend/kokkos_device.hpp"

#ifdef KOKKOS_ENABLE_CUDA

#include <cuda_runtime.h>

#include "gpukit/backend/nvml.hpp"

namespace gpukit {

template <>
class DeviceFor<Kokkos::Cuda> final : public KokkosDevice<Kokkos::Cuda> {
 public:
  DeviceFor();

  void copy(void* to, const void* from, std::int64_t bytes) override;
  std::vector<Warning> conditions() override;
  std::optional<std::int64_t> free_bytes() override;
  void mark_start() override;
  void mark_stop() override;
  std::optional<double> marked_seconds() override;

 private:
  using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;
  static Event new_event();

  cudaStream_t stream_;
  Event start_;
  Event stop_;
  Nvml nvml_;
};

}  // namespace gpukit

#endif
