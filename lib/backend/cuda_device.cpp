// What the CUDA runtime adds to a Kokkos device.
#include "gpukit/backend/cuda_device.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace gpukit {
namespace {

using CudaDevice = DeviceFor<Kokkos::Cuda>;

void require_success(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw Error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(status));
}

int card_number() { return Kokkos::Cuda().cuda_device(); }

/// CUDA 13 took the clock rates out of `cudaDeviceProp`, but kept them as attributes.
int card_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  if (cudaDeviceGetAttribute(&value, attribute, card_number()) == cudaSuccess) return value;
  cudaGetLastError();
  return 0;
}

std::string card_bus_id() {
  char id[32] = {};
  require_success(cudaDeviceGetPCIBusId(id, sizeof id, card_number()), "read the card's address");
  return id;
}

/// As nvidia-smi spells it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    text += "0123456789abcdef"[byte / 16];
    text += "0123456789abcdef"[byte % 16];
  }
  return text;
}

std::string driver_text(const std::string& release) {
  int version = 0;
  require_success(cudaDriverGetVersion(&version), "read the driver's version");
  const std::string cuda =
      "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  return release.empty() ? cuda : release + " (" + cuda + ")";
}

}  // namespace

CudaDevice::DeviceFor()
    : stream_(Kokkos::Cuda().cuda_stream()),
      start_(new_event()),
      stop_(new_event()),
      nvml_(card_bus_id()) {
  cudaDeviceProp card{};
  require_success(cudaGetDeviceProperties(&card, card_number()), "describe the card");
  require_success(cudaGetDeviceCount(&info_.device_count), "count the cards");
  info_.device_name = card.name;
  info_.device_uuid = uuid_text(card.uuid);
  info_.driver = driver_text(nvml_.driver_release());
  info_.memory_bytes = static_cast<std::int64_t>(card.totalGlobalMem);
  info_.caches = {{2, card.l2CacheSize, 1}};

  // The clock is in kHz, and data move on both of its edges.
  const double peak = 2e3 * card_attribute(cudaDevAttrMemoryClockRate) *
                      card_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  if (peak > 0) info_.peak_bytes_per_second = peak;
}

CudaDevice::Event CudaDevice::new_event() {
  cudaEvent_t event = nullptr;
  require_success(cudaEventCreate(&event), "create an event");
  return {event, cudaEventDestroy};
}

void CudaDevice::copy(void* to, const void* from, std::int64_t bytes) {
  if (bytes == 0) return;
  require_success(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy");
  require_success(cudaStreamSynchronize(stream_), "finish a copy");
}

std::vector<Warning> CudaDevice::conditions() {
  const std::string cause = nvml_.throttling_cause();
  if (cause.empty()) return {};
  return {Warning{"gpu_throttled", "the GPU lowered its clocks while sampling: " + cause}};
}

std::optional<std::int64_t> CudaDevice::free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  require_success(cudaMemGetInfo(&free, &total), "read the free memory");
  return static_cast<std::int64_t>(free);
}

void CudaDevice::mark_start() {
  require_success(cudaEventRecord(start_.get(), stream_), "record an event");
}

void CudaDevice::mark_stop() {
  require_success(cudaEventRecord(stop_.get(), stream_), "record an event");
}

std::optional<double> CudaDevice::marked_seconds() {
  float milliseconds = 0;
  require_success(cudaEventSynchronize(stop_.get()), "wait for an event");
  require_success(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "time events");
  return milliseconds * 1e-3;
}

}  // namespace gpukit

#endif
