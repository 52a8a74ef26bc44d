// The workloads that are linked into this worker.
#include "gpukit/harness/registry.hpp"

#include <algorithm>

namespace gpukit {
namespace {

std::vector<Workload>& registry() {
  static std::vector<Workload> workloads;
  return workloads;
}

}  // namespace

void register_workload(Workload workload) { registry().push_back(std::move(workload)); }

std::vector<Workload> registered_workloads() {
  std::vector<Workload> workloads = registry();
  std::sort(workloads.begin(), workloads.end(),
            [](const Workload& a, const Workload& b) { return a.info.name < b.info.name; });
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    const std::string& name = workloads[i].info.name;
    if (name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
      throw Error("the workload name '" + name +
                  "' must be made of lower-case letters, digits, '_', '-' and '.'");
    }
    if (i > 0 && name == workloads[i - 1].info.name) {
      throw Error("two workloads are named '" + name + "'");
    }
  }
  return workloads;
}

}  // namespace gpukit
