// The workers of one run: what they offer, and how to start them.
#pragma once

#include <string>
#include <vector>

#include "driver/launch/worker.hpp"
#include "driver/run/measurement.hpp"
#include "driver/run/placement.hpp"

namespace gpukit {

struct WorkerSet {
  std::vector<Catalogue> catalogues;  ///< Those of workers that did not start are here too.
  WorkerOptions shared;               ///< All but the path, the thread count and the device.
  JobPlacement placement;

  [[nodiscard]] WorkerOptions options_for(std::size_t worker, int threads) const;
  [[nodiscard]] std::unique_ptr<OutcomeSource> open(const Measurement& measurement) const;

  /// The most devices that any backend sees.
  [[nodiscard]] int device_count() const;
};

/// Reads each worker's catalogue. With no device in `shared`, a rank takes its own. Throws
/// `InputError` for a device or a SIMD target that the workers lack.
WorkerSet open_workers(const std::vector<std::string>& paths, const WorkerOptions& shared,
                       const JobPlacement& placement = {});

/// `the worker PATH cannot start: CAUSE`, for each that could not.
std::vector<std::string> start_failures(const WorkerSet& workers);

}  // namespace gpukit
