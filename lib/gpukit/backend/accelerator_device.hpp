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

  /// Before ROCm 7 any later call hides a refusal, so the question comes first.
  void fence() override {
    accelerator_->require_launched();
    KokkosDevice<Exec>::fence();
  }

  std::optional<std::int64_t> free_bytes() override { return accelerator_->free_bytes(); }
  std::optional<GpuClock> gpu_clock() override { return accelerator_->clock(); }

  std::optional<double> time_on_device(const std::function<void()>& enqueue) override {
    fence();
    hold_.begin();
    if (!accelerator_->mark_start_after(hold_)) return std::nullopt;
    enqueue();
    accelerator_->require_launched();
    accelerator_->mark_stop();
    const bool was_held = hold_.release();
    fence();
    return was_held ? std::optional(accelerator_->marked_seconds()) : std::nullopt;
  }

 private:
  std::unique_ptr<Accelerator> accelerator_ = open_accelerator();
  StreamHold hold_;
};

}  // namespace gpukit
