// The harness's `Device` on CUDA, HIP and SYCL.
#pragma once

#include <cstdlib>

#include "gpukit/backend/accelerator.hpp"
#include "gpukit/backend/kokkos_device.hpp"
#include "gpukit/system/cards.hpp"

namespace gpukit {

template <class Exec>
class AcceleratorDevice final : public KokkosDevice<Exec> {
 public:
  AcceleratorDevice() {
    BackendInfo& info = this->info_;
    accelerator_->describe(info);
    const char* chosen = KOKKOS_VERSION >= 30700 ? std::getenv("KOKKOS_VISIBLE_DEVICES") : nullptr;
    info.visible_uuids = visible_cards(accelerator_->identities(), chosen);
    info.device_count = static_cast<int>(info.visible_uuids.size());
  }

  void copy(void* to, const void* from, std::int64_t bytes) override {
    if (bytes > 0) accelerator_->copy(to, from, bytes);
  }

  std::vector<Warning> conditions() override {
    const std::string cause = accelerator_->throttling_cause();
    if (cause.empty()) return {};
    return {Warning{"gpu_throttled", "the GPU lowered its clocks while sampling: " + cause}};
  }

  std::optional<std::int64_t> free_bytes() override { return accelerator_->free_bytes(); }
  void mark_start() override { accelerator_->mark_start(); }
  void mark_stop() override { accelerator_->mark_stop(); }
  std::optional<double> marked_seconds() override { return accelerator_->marked_seconds(); }

 private:
  std::unique_ptr<Accelerator> accelerator_ = open_accelerator();
};

}  // namespace gpukit
