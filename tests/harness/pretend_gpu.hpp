// A device whose memory the harness may reach only by copying.
#pragma once

#include <cstring>

#include "gpukit/harness/device.hpp"

namespace gpukit {

struct PretendGpu : Device {
  BackendInfo backend;
  std::int64_t free = 1 << 24;
  int allocations = 0;
  int sweeps = 0;
  std::optional<double> device_seconds = 1e-3;  ///< What its clock gives for any batch.
  GpuClock clock = {2e9, ""};
  bool is_held = false;

  PretendGpu() {
    backend.is_gpu = true;
    backend.caches = {{2, 4096, 1}};
  }
  const BackendInfo& info() const override { return backend; }
  std::string memory_space(Residence) const override { return "Pretend"; }
  std::shared_ptr<std::byte> allocate(Residence, std::int64_t bytes) override {
    ++allocations;
    return {new std::byte[bytes](), std::default_delete<std::byte[]>()};
  }
  void copy(void* to, const void* from, std::int64_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void fence() override {}
  void sweep(const std::byte*, std::int64_t) override { ++sweeps; }
  std::vector<Warning> conditions() override { return {}; }
  std::optional<std::int64_t> free_bytes() override { return free; }
  std::optional<GpuClock> gpu_clock() override { return clock; }
  std::optional<double> time_on_device(const std::function<void()>& enqueue) override {
    is_held = true;
    enqueue();
    is_held = false;
    return device_seconds;
  }
};

}  // namespace gpukit
