// Follows a GPU's clock through a round, since a card may throttle and recover within one.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "gpukit/harness/device.hpp"

namespace gpukit {

class ClockWatch {
 public:
  explicit ClockWatch(Device& device) : device_(device) {}

  void read();

  /// Asking takes time in which the card idles, so this reads only every few milliseconds.
  void read_if_due();

  std::optional<double> lowest_hz() const { return lowest_hz_; }
  std::optional<Warning> warning() const;

 private:
  Device& device_;
  std::chrono::steady_clock::time_point last_read_ = std::chrono::steady_clock::now();
  std::optional<double> lowest_hz_;
  std::string throttling_cause_;
};

}  // namespace gpukit
