// The `Accelerator` of HIP.
#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_HIP

#include <hip/hip_runtime.h>

#include <Kokkos_Core.hpp>
#include <cstring>

#include "gpukit/backend/accelerator.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/system/cards.hpp"

namespace gpukit {
namespace {

class HipAccelerator final : public Accelerator {
 public:
  std::vector<std::string> identities() const override {
    int count = 0;
    require(hipGetDeviceCount(&count), "count the cards");
    std::vector<std::string> all(count);
    for (int card = 0; card < count; ++card) all[card] = identity(card);
    return all;
  }

  void describe(BackendInfo& info) const override {
    hipDeviceProp_t card{};
    require(hipGetDeviceProperties(&card, card_), "describe the card");
    // A card that is newer than the system's list of names has only an architecture.
    info.device_name = card.name[0] != '\0' ? card.name : card.gcnArchName;
    info.device_uuid = identity(card_);
    int version = 0;
    require(hipDriverGetVersion(&version), "read the driver's version");
    info.driver = "HIP " + std::to_string(version / 10'000'000) + "." +
                  std::to_string(version / 100'000 % 100);
    info.memory_bytes = static_cast<std::int64_t>(card.totalGlobalMem);
    if (card.l2CacheSize > 0) info.caches = {{2, card.l2CacheSize, 1}};
    if (const auto bytes = amd_level_3_bytes(card.gcnArchName))
      info.caches.push_back({3, bytes, 1});
    // No peak: how many transfers a cycle of `memoryClockRate` carries depends on the memory.
  }

  std::int64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    require(hipMemGetInfo(&free, &total), "read the free memory");
    return static_cast<std::int64_t>(free);
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    require(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream_), "copy");
    require(hipStreamSynchronize(stream_), "finish a copy");
  }

  /// Before ROCm 7, asking about work that is still under way leaves an error too.
  void require_launched() override {
    const hipError_t status = hipGetLastError();
    if (status != hipErrorNotReady) require(status, "launch the kernel");
  }

  bool mark_start_after(StreamHold& hold) override {
    const auto wait = [](hipStream_t, hipError_t, void* held) {
      static_cast<StreamHold*>(held)->wait();
    };
    require(hipStreamAddCallback(stream_, wait, &hold, 0), "hold the stream");
    require(hipEventRecord(start_.get(), stream_), "record an event");
    return true;
  }

  void mark_stop() override { require(hipEventRecord(stop_.get(), stream_), "record an event"); }

  double marked_seconds() override {
    float milliseconds = 0;
    require(hipEventSynchronize(stop_.get()), "wait for an event");
    require(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "time events");
    return milliseconds * 1e-3;
  }

 private:
  using Event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, hipError_t (*)(hipEvent_t)>;

  static void require(hipError_t status, const char* action) {
    if (status == hipSuccess) return;
    throw Error(std::string("HIP cannot ") + action + ": " + hipGetErrorString(status));
  }

  static Event new_event() {
    hipEvent_t event = nullptr;
    require(hipEventCreate(&event), "create an event");
    return {event, hipEventDestroy};
  }

  /// HIP's UUID is text, and not every card has one of its own, so the address goes with it.
  static std::string identity(int card) {
    hipUUID uuid{};
    char address[32] = {};
    require(hipDeviceGetUuid(&uuid, card), "read a card's UUID");
    require(hipDeviceGetPCIBusId(address, sizeof address, card), "read a card's address");
    return "GPU-" + std::string(uuid.bytes, strnlen(uuid.bytes, sizeof uuid.bytes)) + "@" + address;
  }

  int card_ = Kokkos::HIP().hip_device();
  hipStream_t stream_ = Kokkos::HIP().hip_stream();
  Event start_ = new_event();
  Event stop_ = new_event();
};

}  // namespace

std::unique_ptr<Accelerator> open_accelerator() { return std::make_unique<HipAccelerator>(); }

}  // namespace gpukit

#endif
