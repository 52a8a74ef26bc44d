// Times a case's calls.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gpukit/harness/clock_watch.hpp"
#include "gpukit/harness/rotation.hpp"
#include "gpukit/harness/sampling.hpp"

namespace gpukit {

class Timer {
 public:
  Timer(Rotation& rotation, Device& device, CacheMode cache)
      : rotation_(rotation), device_(device), cache_(cache) {}

  /// A later call starts from the batch that the one before reached.
  Round sample(const Sampling& sampling, ClockWatch& clock);

 private:
  /// The seconds that the host took to enqueue some calls, and then the device to run them.
  struct HeldTime {
    double host;
    double device;
  };

  void fit_rotation();
  BatchTime time_batch(std::int64_t calls);

  /// Each prepares outside the timer, and then times the calls between fences.
  double time_burst(std::int64_t calls);
  std::optional<HeldTime> time_held_burst(std::int64_t calls);

  /// What the clock and a fence take by themselves, from these times of no call and perhaps more.
  double idle_time(std::vector<double> times);

  void prepare(std::int64_t calls);
  double time_calls(std::int64_t calls);
  std::vector<double> sample_on_device(const Round& round, double budget_s);

  Rotation& rotation_;
  Device& device_;
  CacheMode cache_;
  bool is_fitted_ = false;
  std::int64_t batch_ = 1;
  std::shared_ptr<std::byte> sweep_;
};

}  // namespace gpukit
