// Keeps a GPU's stream waiting while the host fills it, so that the device's clock sees no launch.
#pragma once

#include <atomic>
#include <chrono>

namespace gpukit {

class StreamHold {
 public:
  /// A call that waits for its own work would wait for ever, so the stream goes on after this long.
  static constexpr std::chrono::milliseconds limit{2};

  /// Call it while the stream is idle, and then enqueue `wait`.
  void begin() { is_holding_ = true; }

  /// Runs on a thread of the GPU's runtime, as part of the stream.
  void wait();

  /// Lets the stream go on. False if it has already done so.
  bool release() { return is_holding_.exchange(false); }

 private:
  std::atomic<bool> is_holding_ = false;
};

}  // namespace gpukit
