// Makes the sides of a comparison, from workers or from foreign programs.
#include "driver/run/side.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/launch/invocation.hpp"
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

std::string family_of_case(const std::string& id) { return id.substr(0, id.find('/')); }

bool glob_takes_case(const std::string& glob, const std::string& id) {
  return glob_matches(glob, id) || glob_matches(glob, family_of_case(id));
}

bool filter_takes_case(const CaseFilter& filter, const std::string& id) {
  const auto takes = [&](const std::string& glob) { return glob_takes_case(glob, id); };
  if (std::ranges::any_of(filter.excludes, takes)) return false;
  return (filter.ids.empty() && filter.globs.empty()) || std::ranges::count(filter.ids, id) > 0 ||
         std::ranges::any_of(filter.globs, takes);
}

/// A program, and what its first run showed.
struct ListedProgram {
  std::shared_ptr<ForeignProgram> program;
  std::vector<std::string> ids = {};
  std::optional<NoAnswer> failure = {};
};

Side side_of_program(const ListedProgram& listed, const Settings& settings,
                     const JobPlacement& placement) {
  const WorkerSet no_workers{{}, {}, placement};
  Side side;
  side.plan.settings = settings;
  side.plan.settings.ceilings = false;
  side.context = describe_context(no_workers);
  side.context.program = name_of(listed.program->options().kind);
  side.context.executable = listed.program->options().path;
  if (listed.program->options().record_arguments) {
    side.context.arguments = listed.program->options().arguments;
  }
  // A worker's OpenMP is set up by the driver, but a program's is left as it is.
  side.context.settings = runtime_settings(current_environment());
  side.warnings = timing_warnings(no_workers);
  side.open_source = [program = listed.program, failure = listed.failure](const Measurement&) {
    return std::make_unique<ProgramSource>(program, failure);
  };
  if (listed.failure) side.listing_failure = listed.failure->what();
  side.times_all_cases_at_once = listed.program->times_all_cases_at_once();
  return side;
}

void plan_program_case(Side& side, const std::string& id) {
  PlannedCase& planned = side.plan.cases.emplace_back();
  planned.spec.id = id;
  planned.spec.workload = family_of_case(id);
  // Revision 1 took such a time as it came, though its meaning depends on the library's version.
  if (side.context.program == name_of(ProgramKind::gbench) &&
      id.find("/threads:") != std::string::npos) {
    planned.revision = 2;
  }
}

/// What was asked for by name must be there, on one side at least.
std::vector<std::string> unmet_by(const CaseFilter& filter, const std::set<std::string>& ids) {
  std::vector<std::string> unmet;
  for (const std::string& id : filter.ids) {
    if (!ids.contains(id)) unmet.push_back("--case " + in_quotes(id) + " is not among the cases");
  }
  for (const std::string& glob : filter.globs) {
    if (std::ranges::any_of(ids, [&](const auto& id) { return glob_takes_case(glob, id); }))
      continue;
    unmet.push_back("--workload " + in_quotes(glob) + " matches no case");
  }
  if (unmet.empty() && ids.empty()) unmet.emplace_back("no case matches the selection");
  return unmet;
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

std::vector<Side> sides_of_programs(const std::vector<ProgramOptions>& programs,
                                    const Settings& settings, const CaseFilter& filter,
                                    const NewName& new_name, const JobPlacement& placement) {
  std::vector<Side> sides;
  std::vector<Side*> failed;
  sides.reserve(programs.size());
  std::set<std::string> taken;
  std::shared_ptr<const ForeignProgram> previous;
  for (const ProgramOptions& options : programs) {
    ListedProgram listed{make_program(options)};
    listed.program->baseline = std::exchange(previous, listed.program);
    try {
      listed.ids = listed.program->find_cases();
    } catch (const NoAnswer& failure) {
      listed.failure = failure;
    }
    Side& side = sides.emplace_back(side_of_program(listed, settings, placement));
    if (listed.failure) failed.push_back(&side);
    std::set<std::string> names(listed.ids.begin(), listed.ids.end());
    for (const std::string& id : listed.ids) {
      std::string name = sides.size() < programs.size() ? last_name(id, new_name, names) : id;
      if (!names.insert(name).second) name = id;
      if (!filter_takes_case(filter, name)) continue;
      plan_program_case(side, id);
      if (name != id) side.new_ids[id] = name;
      taken.insert(name);
    }
  }
  if (failed.empty()) sides.back().plan.unmet = unmet_by(filter, taken);
  if (taken.empty()) taken = {total_case};
  for (Side* side : failed) {
    for (const std::string& id : taken) plan_program_case(*side, id);
  }
  return sides;
}

}  // namespace gpukit
