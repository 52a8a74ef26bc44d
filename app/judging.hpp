// What `ab`, `compare` and `history` share: the gate's flags, and the delivery of its verdict.
#pragma once

#include <vector>

#include "command.hpp"
#include "console.hpp"
#include "driver/judge/gate.hpp"
#include "driver/judge/thresholds.hpp"
#include "driver/plan/settings.hpp"

namespace gpukit {

std::vector<Option> gate_options();

/// `--allow-missing` and `--allow-unchecked`.
std::vector<Option> excuse_options();
/// `--allow-unlike`, for the commands that judge stored runs.
Option unlike_option();
Excuses excuses_from(const Arguments& arguments);

GatePolicy gate_policy(const Arguments& arguments);

Thresholds thresholds_of(const Settings& settings);

void note_unused_thresholds(const Thresholds& thresholds, const std::vector<std::string>& ids);

/// Writes the JSON and the table, warns of thresholds that applied to nothing, and gives the exit
/// code.
ExitCode deliver_comparison(const Comparison& comparison, const Thresholds& thresholds,
                            const Destination& destination);

}  // namespace gpukit
