// Makes the sides of a comparison, from workers.
#include "driver/run/side.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/plan/draw.hpp"
#include "driver/run/context.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// Gives the old names, by the new. A build that has a workload under both names keeps both.
std::map<std::string, std::string> rename_workloads(std::vector<Catalogue>& catalogues,
                                                    const NewName& new_name) {
  std::set<std::string> names;
  for (const Catalogue& catalogue : catalogues) {
    for (const WorkloadInfo& workload : catalogue.workloads) names.insert(workload.name);
  }
  std::map<std::string, std::string> old_names;
  for (const std::string& name : names) {
    if (const std::string other = last_name(name, new_name, names); other != name) {
      old_names.emplace(other, name);
    }
  }
  for (Catalogue& catalogue : catalogues) {
    for (WorkloadInfo& workload : catalogue.workloads) {
      for (const auto& [other, name] : old_names) {
        if (workload.name == name) workload.name = other;
      }
    }
  }
  return old_names;
}

/// The other build's catalogues come last, so that a name which only it knows is no error.
Side side_of_build(const Config& config, const WorkerSet& build, std::vector<Catalogue> catalogues,
                   const std::vector<Catalogue>& others) {
  Side side{{},
            describe_context(build),
            timing_warnings(build),
            std::bind_front(&WorkerSet::open, build)};
  for (const Catalogue& catalogue : catalogues) {
    side.workloads.insert(side.workloads.end(), catalogue.workloads.begin(),
                          catalogue.workloads.end());
  }
  catalogues.insert(catalogues.end(), others.begin(), others.end());
  side.plan = make_plan(config, catalogues);
  std::erase_if(side.plan.cases, [&](const PlannedCase& planned) {
    return planned.worker >= build.catalogues.size();
  });
  // A process costs a GPU a context. Both sides run the same cases in the same order, so they find
  // the GPU's allocator in the same state even where a process is shared.
  for (PlannedCase& planned : side.plan.cases) {
    if (backend_of(planned, catalogues).is_gpu) planned.fresh_process = false;
  }
  const std::vector<std::string> failures = start_failures(build);
  side.plan.unmet.insert(side.plan.unmet.begin(), failures.begin(), failures.end());
  return side;
}

}  // namespace

std::string last_name(const std::string& first, const NewName& new_name,
                      const std::set<std::string>& taken) {
  constexpr int longest_chain = 1000;
  std::string name = first;
  for (int step = 0; step < longest_chain; ++step) {
    std::string next = new_name(name);
    if (next == name) return name;
    if (taken.contains(next)) return first;
    name = std::move(next);
  }
  throw InputError("--rename: the new names of " + in_quotes(first) + " go round in a circle");
}

Sides sides_of_builds(const Config& config, const std::array<WorkerSet, 2>& builds,
                      const NewName& new_name) {
  // The selection speaks of the new names, and the old worker knows only its own.
  std::vector<Catalogue> renamed = builds[0].catalogues;
  const auto old_names = rename_workloads(renamed, new_name);
  Sides sides = {side_of_build(config, builds[0], renamed, builds[1].catalogues),
                 side_of_build(config, builds[1], builds[1].catalogues, renamed)};
  for (PlannedCase& planned : sides[0].plan.cases) {
    Case& spec = planned.spec;
    if (!old_names.contains(spec.workload)) continue;
    const std::string new_id = spec.id;
    spec.id.replace(0, spec.workload.size(), old_names.at(spec.workload));
    spec.workload = old_names.at(spec.workload);
    sides[0].new_ids[spec.id] = new_id;
  }
  return sides;
}

}  // namespace gpukit
