// A clock that stands still while the job is suspended.
#pragma once

#include <chrono>
#include <utility>

namespace gpukit {

/// No wait for a child lasts longer than this without a look at the clock.
inline constexpr double longest_wait_s = 0.25;

/// Seconds from some fixed moment. A long gap between two readings was a suspension. That covers a
/// cgroup's freezer and a paused virtual machine, which send no signal. Use it from one thread.
inline double awake_seconds() {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point last_reading = Clock::now();
  static double total_s = 0;
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> gap = now - std::exchange(last_reading, now);
  // Even a gap counts a little, so that a deadline comes on a machine that starves us.
  return total_s += gap.count() < 2 * longest_wait_s ? gap.count() : 0.01;
}

}  // namespace gpukit
