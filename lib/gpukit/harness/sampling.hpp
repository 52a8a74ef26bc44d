// Decides how many calls make a sample, and how many samples make a round.
#pragma once

#include <cstdint>
#include <functional>

#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// The times of one batch of calls, in seconds.
struct BatchTime {
  double wall = 0;
  double preparation = 0;    ///< Outside the timer, but spent from the budget.
  double between_calls = 0;  ///< The part of `preparation` that grows with the batch.
};

/// Warms up, grows the batch until the clock and the fences are a small part of it, then samples.
/// In cold mode a batch is one call, since a second would find the caches warm.
Round collect_samples(const Sampling& sampling, bool on_device,
                      const std::function<BatchTime(std::int64_t calls)>& time_batch,
                      std::int64_t first_batch = 1);

}  // namespace gpukit
