// Times a case's calls, and between them puts back what they have changed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "gpukit/harness/clock_watch.hpp"
#include "gpukit/harness/sampling.hpp"
#include "gpukit/harness/trial.hpp"

namespace gpukit {

/// A copy, in the backend's own memory, of some operands as they are now.
class Snapshot {
 public:
  Snapshot(const std::vector<const Operand*>& operands, Device& device);
  void restore() const;

 private:
  struct Piece {
    std::byte* place;
    std::int64_t bytes;
    std::shared_ptr<std::byte> copy;
  };
  Device& device_;
  std::vector<Piece> pieces_;
};

class Timer {
 public:
  /// The trial's operands must be as they start.
  Timer(Trial& trial, Device& device, CacheMode cache);

  /// A later call starts from the batch that the one before reached.
  Round sample(const Sampling& sampling, ClockWatch& clock);

  /// Takes more calls, to see whether the way in which the round was timed has shaped its times.
  std::optional<Warning> doubt_about(const Round& round);

 private:
  /// The seconds that the host took to enqueue some calls, and then the device to run them.
  struct HeldTime {
    double host;
    double device;
  };

  /// Prepares outside the timer, then times `calls` calls between fences.
  BatchTime time_batch(std::int64_t calls);
  std::vector<const Operand*> operands_where(bool is_copied_only) const;
  void prepare();
  double time_calls(std::int64_t calls);
  std::optional<HeldTime> time_held_calls(std::int64_t calls);
  std::vector<double> sample_on_device(const Round& round, double budget_s);
  std::optional<Warning> doubt_about_repeats(const Round& round);

  Trial& trial_;
  Device& device_;
  CacheMode cache_;
  Snapshot start_;
  std::int64_t batch_ = 1;
  std::shared_ptr<std::byte> sweep_;
};

/// From the times of calls on fresh operands, and on those that earlier calls have left.
std::optional<Warning> repeated_calls_warning(std::vector<double> fresh, std::vector<double> used);

}  // namespace gpukit
