// The workloads that are linked into this worker.
#pragma once

#include <functional>
#include <vector>

#include "gpukit/harness/declaration.hpp"

namespace gpukit {

struct Workload {
  WorkloadInfo info;
  std::function<void(Declaration&)> declare;
};

/// Safe to call while static objects are constructed.
void register_workload(Workload workload);

/// Sorted by name. Throws `Error` if two share a name, or a name cannot stand in a case id.
std::vector<Workload> registered_workloads();

}  // namespace gpukit
