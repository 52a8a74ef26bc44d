// Checks one case again and again, on new inputs each time.
#pragma once

#include <cstdint>
#include <limits>

#include "driver/run/scheduler.hpp"
#include "driver/run/worker_set.hpp"

namespace gpukit {

/// Checking stops at whichever of these comes first.
struct RepeatLimits {
  int checks = 1;
  int failures = 1;
  double seconds = std::numeric_limits<double>::infinity();
};

/// `measurement` has had its first check, with `seed`, and each further one takes the next seed.
/// They share a process and a kernel until one fails. The result becomes the first failure, and
/// counts the checks. Throws `Interrupted`.
void repeat_checks(Measurement& measurement, std::uint64_t seed, RepeatLimits limits,
                   Scheduler& scheduler, const WorkerSet& workers);

/// The shell command that makes `checks` such checks.
std::string repeating_command(const Measurement& measurement, std::uint64_t seed, int checks,
                              const WorkerSet& workers);

}  // namespace gpukit
