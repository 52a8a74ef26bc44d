// What the harness needs from a backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// A memory kind, or nothing for ordinary host memory.
using Residence = std::optional<MemoryKind>;
inline constexpr Residence on_host = std::nullopt;

struct GpuClock {
  double hz = 0;                 ///< Of its cores.
  std::string throttling_cause;  ///< Empty unless something holds the clock down.
};

class Device {
 public:
  virtual ~Device() = default;

  virtual const BackendInfo& info() const = 0;
  virtual std::string memory_space(Residence residence) const = 0;

  /// The memory is first touched by the threads that will use it.
  virtual std::shared_ptr<std::byte> allocate(Residence residence, std::int64_t bytes) = 0;

  /// Moves raw bytes between any two places, and waits for them.
  virtual void copy(void* to, const void* from, std::int64_t bytes) = 0;

  /// Calls `work(part, parts)` once on each of a CPU backend's threads, and waits for them.
  virtual void on_each_thread(const std::function<void(int, int)>& work) { work(0, 1); }

  /// Throws `Error` if kernels would not get the threads that `info` names.
  virtual void require_all_threads() {}

  /// Waits for all the work that has been enqueued. Throws `Error` if some of it was refused.
  virtual void fence() = 0;

  /// Reads a buffer from `allocate`, with every thread, to push all else out of the caches.
  virtual void sweep(const std::byte* buffer, std::int64_t bytes) = 0;

  /// Conditions, as they are now, that make timings less trustworthy.
  virtual std::vector<Warning> conditions() = 0;

  /// The free memory of a GPU, where it can be known.
  virtual std::optional<std::int64_t> free_bytes() { return std::nullopt; }

  /// As it is now, where it can be known.
  virtual std::optional<GpuClock> gpu_clock() { return std::nullopt; }

  /// The seconds that a GPU spends on some work, all of which is enqueued before any of it starts.
  /// Nothing if `enqueue` waits for the device, or if the backend cannot make the device wait.
  virtual std::optional<double> time_on_device(const std::function<void()>& /*enqueue*/) {
    return std::nullopt;
  }
};

}  // namespace gpukit
