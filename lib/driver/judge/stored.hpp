// The judgement of `compare`: one stored report against another.
#pragma once

#include "driver/judge/baseline.hpp"
#include "driver/judge/gate.hpp"
#include "driver/judge/thresholds.hpp"

namespace gpukit {

struct StoredRules {
  Thresholds thresholds;
  GatePolicy policy;
  /// How far the best times of two runs of the same code may differ, where no history says
  /// otherwise. It suits a shared virtual machine.
  double assumed_drift = 0.25;
};

/// Everything but the labels.
Comparison compare_reports(const Baseline& baseline, const Report& new_report,
                           const StoredRules& rules);

}  // namespace gpukit
