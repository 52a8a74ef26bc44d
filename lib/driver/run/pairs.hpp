// Measures two builds in alternation, and judges them.
#pragma once

#include <functional>
#include <string_view>

#include "driver/judge/gate.hpp"
#include "driver/judge/thresholds.hpp"
#include "driver/run/side.hpp"

namespace gpukit {

struct PairOptions {
  GatePolicy policy;
  Thresholds thresholds;
  std::function<void(std::string_view)> show_note;
  ShowProgress show_progress;
  /// Compares foreign programs' data, before any timing. It may be empty.
  std::function<DataVerdict()> check_data = {};
};

/// All but the labels of the two sides. After an interrupt, the comparison is incomplete.
Comparison compare_sides(const Settings& settings, const Sides& sides, const PairOptions& options);

}  // namespace gpukit
