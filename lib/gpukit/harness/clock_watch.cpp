// Follows a GPU's clock through a round.
#include "gpukit/harness/clock_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpukit {

void ClockWatch::read() {
  if (const std::optional<GpuClock> clock = device_.gpu_clock()) {
    lowest_hz_ = std::min(clock->hz, lowest_hz_.value_or(clock->hz));
    if (throttling_cause_.empty()) throttling_cause_ = clock->throttling_cause;
  }
  last_read_ = std::chrono::steady_clock::now();
}

void ClockWatch::read_if_due() {
  if (std::chrono::steady_clock::now() - last_read_ >= std::chrono::milliseconds(5)) read();
}

std::optional<Warning> ClockWatch::warning() const {
  if (throttling_cause_.empty()) return std::nullopt;
  return Warning{"gpu_throttled",
                 fmt::format("the GPU's clock fell to {:.0f} MHz while sampling: {}",
                             *lowest_hz_ * 1e-6, throttling_cause_)};
}

}  // namespace gpukit
