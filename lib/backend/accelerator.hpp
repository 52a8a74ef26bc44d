// What CUDA, HIP or SYCL tells about the device that Kokkos has chosen, and Kokkos does not.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

class Accelerator {
 public:
  virtual ~Accelerator() = default;

  /// One for each device, in the order that Kokkos numbers them before `KOKKOS_VISIBLE_DEVICES`.
  /// Equal for one card in every process of a node, and empty for a CPU.
  virtual std::vector<std::string> identities() const = 0;

  /// Fills in the name, identity, driver, memory, caches and peak, and whether it is a CPU.
  virtual void describe(BackendInfo& info) const = 0;

  virtual std::int64_t free_bytes() const = 0;

  /// Between any two places, on the stream of Kokkos's default instance. Waits.
  virtual void copy(void* to, const void* from, std::int64_t bytes) = 0;

  /// The device's own clock: two events on that stream, and the time between them.
  virtual void mark_start() = 0;
  virtual void mark_stop() = 0;
  virtual double marked_seconds() = 0;

  /// Why the card now runs below its clocks; empty if it does not, or if that cannot be known.
  virtual std::string throttling_cause() const { return {}; }
};

/// A Kokkos has at most one device backend, whose `*_accelerator.cpp` defines this.
std::unique_ptr<Accelerator> open_accelerator();

}  // namespace gpukit
