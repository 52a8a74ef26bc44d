// The workloads that are linked into this worker.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpukit/harness/declaration.hpp"

namespace gpukit {

class Device;

struct Workload {
  WorkloadInfo info;
  std::function<void(Declaration&)> declare;
  /// In place of `declare`, for a workload that has no operands and cannot be timed.
  std::function<void(const Request&, Device&, Outcome&)> check = {};
};

/// Safe to call while static objects are constructed.
void register_workload(Workload workload);

/// For a fault in a description, which is found before anything could catch an exception.
void register_fault(std::string message);

/// Sorted by name. Throws `Error` if two share a name, or a description is at fault.
std::vector<Workload> registered_workloads();

}  // namespace gpukit
