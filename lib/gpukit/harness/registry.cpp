// The workloads that are linked into this worker.
#include "gpukit/harness/registry.hpp"

#include <algorithm>

namespace gpukit {
namespace {

std::vector<Workload>& registry() {
  static std::vector<Workload> workloads;
  return workloads;
}

std::string& registered_fault() {
  static std::string message;
  return message;
}

void require_sound_variants(const WorkloadInfo& info) {
  if (std::ranges::count(info.variants, variant_named("all")) > 0) {
    throw Error(info.name + " cannot have a variant named 'all', which selects every variant");
  }
  for (const ParamInfo& param : info.params) {
    for (const Variant variant : param.variants) {
      if (std::ranges::count(info.variants, variant) > 0) continue;
      throw Error(info.name + " has no variant '" + std::string(name_of(variant)) + "' for '" +
                  param.name + "' to tune");
    }
  }
}

}  // namespace

void register_workload(Workload workload) { registry().push_back(std::move(workload)); }

void register_fault(std::string message) { registered_fault() = std::move(message); }

std::vector<Workload> registered_workloads() {
  if (!registered_fault().empty()) throw Error(registered_fault());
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
    require_sound_variants(workloads[i].info);
    if (i > 0 && name == workloads[i - 1].info.name) {
      throw Error("two workloads are named '" + name + "'");
    }
  }
  return workloads;
}

}  // namespace gpukit
