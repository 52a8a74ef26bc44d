// The `Accelerator` of CUDA.
#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <cuda_runtime.h>

#include <Kokkos_Core.hpp>

#include "gpukit/backend/accelerator.hpp"
#include "gpukit/backend/nvml.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/system/cards.hpp"

namespace gpukit {
namespace {

class CudaAccelerator final : public Accelerator {
 public:
  std::vector<std::string> identities() const override {
    int count = 0;
    require(cudaGetDeviceCount(&count), "count the cards");
    std::vector<std::string> all(count);
    for (int card = 0; card < count; ++card) all[card] = identity(properties(card));
    return all;
  }

  void describe(BackendInfo& info) const override {
    const cudaDeviceProp card = properties(card_);
    info.device_name = card.name;
    info.device_uuid = identity(card);
    info.driver = driver();
    info.memory_bytes = static_cast<std::int64_t>(card.totalGlobalMem);
    info.caches = {{2, card.l2CacheSize, 1}};

    // The clock is in kHz, and data move on both of its edges.
    const double peak = 2e3 * attribute(cudaDevAttrMemoryClockRate) *
                        attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
    if (peak > 0) info.peak_bytes_per_second = peak;
  }

  std::int64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    require(cudaMemGetInfo(&free, &total), "read the free memory");
    return static_cast<std::int64_t>(free);
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy");
    require(cudaStreamSynchronize(stream_), "finish a copy");
  }

  void require_launched() override { require(cudaGetLastError(), "launch the kernel"); }

  bool mark_start_after(StreamHold& hold) override {
    const auto wait = [](void* held) { static_cast<StreamHold*>(held)->wait(); };
    require(cudaLaunchHostFunc(stream_, wait, &hold), "hold the stream");
    require(cudaEventRecord(start_.get(), stream_), "record an event");
    return true;
  }

  void mark_stop() override { require(cudaEventRecord(stop_.get(), stream_), "record an event"); }

  double marked_seconds() override {
    float milliseconds = 0;
    require(cudaEventSynchronize(stop_.get()), "wait for an event");
    require(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "time events");
    return milliseconds * 1e-3;
  }

  std::optional<GpuClock> clock() const override { return nvml_.clock(); }

 private:
  using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

  static void require(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    throw Error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(status));
  }

  static Event new_event() {
    cudaEvent_t event = nullptr;
    require(cudaEventCreate(&event), "create an event");
    return {event, cudaEventDestroy};
  }

  static cudaDeviceProp properties(int card) {
    cudaDeviceProp found{};
    require(cudaGetDeviceProperties(&found, card), "describe a card");
    return found;
  }

  static std::string identity(const cudaDeviceProp& card) { return uuid_text(card.uuid.bytes); }

  /// CUDA 13 took the clock rates out of `cudaDeviceProp`, but kept them as attributes.
  int attribute(cudaDeviceAttr which) const {
    int value = 0;
    if (cudaDeviceGetAttribute(&value, which, card_) == cudaSuccess) return value;
    cudaGetLastError();
    return 0;
  }

  std::string bus_id() const {
    char id[32] = {};
    require(cudaDeviceGetPCIBusId(id, sizeof id, card_), "read the card's address");
    return id;
  }

  std::string driver() const {
    int version = 0;
    require(cudaDriverGetVersion(&version), "read the driver's version");
    const std::string cuda =
        "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
    const std::string release = nvml_.driver_release();
    return release.empty() ? cuda : release + " (" + cuda + ")";
  }

  int card_ = Kokkos::Cuda().cuda_device();
  cudaStream_t stream_ = Kokkos::Cuda().cuda_stream();
  Event start_ = new_event();
  Event stop_ = new_event();
  Nvml nvml_{bus_id()};
};

}  // namespace

std::unique_ptr<Accelerator> open_accelerator() { return std::make_unique<CudaAccelerator>(); }

}  // namespace gpukit

#endif
