// Reads a card's state through NVIDIA's management library, if the machine has it.
#pragma once

#include <optional>
#include <string>

#include "gpukit/harness/device.hpp"

namespace gpukit {

/// The library is loaded at run time. Without it, every answer is empty.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_bus_id);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  std::string driver_release() const;

  std::optional<GpuClock> clock() const;

 private:
  /// Why the card now runs below its clocks; empty if it does not, or is merely idle.
  std::string throttling_cause() const;

  /// Whether the function exists and succeeds.
  template <class... Args>
  bool call(const char* function, Args... args) const;

  void* library_;
  void* card_ = nullptr;
};

}  // namespace gpukit
