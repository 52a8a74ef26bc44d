// What CUDA, HIP or SYCL tells about the device that Kokkos has chosen, and Kokkos does not.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/harness/device.hpp"
#include "gpukit/harness/stream_hold.hpp"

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

  /// Throws `Error` if the runtime has refused a launch since it was last asked. Kokkos asks only
  /// in a debug build, and its fences do not tell.
  virtual void require_launched() {}

  /// Enqueues `hold.wait()` on that stream, and then an event. False if the runtime cannot.
  virtual bool mark_start_after(StreamHold& /*hold*/) { return false; }
  virtual void mark_stop() {}

  /// The time between the two events, by the device's own clock.
  virtual double marked_seconds() { return 0; }

  virtual std::optional<GpuClock> clock() const { return std::nullopt; }
};

/// A Kokkos has at most one device backend, whose `*_accelerator.cpp` defines this.
std::unique_ptr<Accelerator> open_accelerator();

}  // namespace gpukit
