// Describes the machine and the workers, for a report and for `info`.
#include "driver/run/context.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "driver/documents/commit.hpp"
#include "driver/launch/invocation.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {

Context describe_context(const WorkerSet& workers) {
  const JobPlacement& placement = workers.placement;
  Context context;
  context.gpukit_version = GPUKIT_VERSION;
  context.host = placement.host;
  context.cpu = cpu_name();
  context.cores = usable_thread_count();
  context.caches = host_caches(context.cores);
  context.memory_bytes = total_memory_bytes();
  context.os = os_name();
  context.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
  take_commit_from_environment(context);
  if (placement.rank) {
    context.rank = placement.rank->rank;
    context.world_size = placement.rank->world_size;
  }
  context.device = placement.device;
  context.settings = runtime_settings(worker_environment(current_environment()));
  for (const Catalogue& catalogue : workers.catalogues) {
    context.workers.push_back(catalogue.worker);
    for (const WorkloadInfo& workload : catalogue.workloads) {
      // All variants solve one problem, so a parameter that belongs to some cannot change it.
      std::vector<std::string> tuning;
      for (const ParamInfo& param : workload.params) {
        if (!param.variants.empty()) tuning.push_back(param.name);
      }
      if (!tuning.empty()) context.tuning_params.emplace(workload.name, std::move(tuning));
    }
  }
  return context;
}

std::vector<Warning> placement_warnings(const JobPlacement& placement) {
  std::vector<Warning> warnings;
  if (placement.shares_cores) {
    warnings.push_back({"shared_cores",
                        "Another rank has the same core, so they slow each other down. The node, "
                        "or the part that they are bound to, has more ranks than cores."});
  }
  if (placement.shares_device) {
    warnings.push_back(
        {"shared_device", "Another rank has the same GPU, so they slow each other down."});
  }
  if (placement.is_assumed) {
    warnings.push_back({"assumed_placement",
                        "Not all of the node's ranks were found in /dev/shm, so this one could not "
                        "make sure that its place is its own."});
  }
  return warnings;
}

std::vector<Warning> timing_warnings(const WorkerSet& workers) {
  std::vector<Warning> warnings = placement_warnings(workers.placement);
  for (const Catalogue& catalogue : workers.catalogues) {
    if (!catalogue.worker.debug_build) continue;
    warnings.push_back({"debug_build", fmt::format("{} is a debug build, so its timings say little "
                                                   "about a release build.",
                                                   catalogue.worker.path)});
  }
  if (const std::string governor = scaling_governor(); !governor.empty()) {
    warnings.push_back({"frequency_scaling",
                        fmt::format("The CPU's frequency governor is '{}', not 'performance', so "
                                    "the clock follows the load.",
                                    governor)});
  }
  return warnings;
}

}  // namespace gpukit
