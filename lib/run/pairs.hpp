// Measures two builds in alternation, and judges them.
#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "gpukit/analysis/gate.hpp"
#include "gpukit/analysis/thresholds.hpp"
#include "gpukit/run/scheduler.hpp"
#include "gpukit/run/worker_set.hpp"

namespace gpukit {

/// The old build, and the new.
using Builds = std::array<WorkerSet, 2>;

struct PairOptions {
  GatePolicy policy;
  Thresholds thresholds;
  std::function<void(std::string_view)> show_note;
  ShowProgress show_progress;
};

/// All but the labels of the two sides. After an interrupt, the comparison is incomplete.
/// Throws `InputError` if the config does not suit the builds.
Comparison compare_builds(const Config& config, const Builds& builds, const PairOptions& options);

}  // namespace gpukit
