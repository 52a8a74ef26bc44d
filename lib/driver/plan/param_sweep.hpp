// The values that an entry gives each parameter of a workload: lists, ranges and paths.
#pragma once

#include <vector>

#include "driver/plan/entry.hpp"
#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

struct ParamSweep {
  const ParamInfo* info;
  std::vector<ParamValue> values;
};

/// One for each parameter, sorted by name, as the resolved config folds them. Throws `InputError`.
std::vector<ParamSweep> param_sweeps(const Entry& entry, const WorkloadInfo& workload);

}  // namespace gpukit
