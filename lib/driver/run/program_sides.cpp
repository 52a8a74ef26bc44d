// Makes the sides of a comparison, or the one side of a run, from foreign programs.
#include "driver/run/program_sides.hpp"

#include <algorithm>
#include <utility>

#include "driver/launch/invocation.hpp"
#include "driver/run/context.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool glob_takes_case(const std::string& glob, const std::string& id) {
  return glob_matches(glob, id) || glob_matches(glob, family_of_case(id)) ||
         glob_matches(glob, readable_id(id));
}

bool takes_any_case(const std::string& glob, const std::set<std::string>& ids) {
  return std::ranges::any_of(ids, [&](const auto& id) { return glob_takes_case(glob, id); });
}

/// A label may hold commas.
std::vector<std::string> single_globs(const std::vector<std::string>& lists,
                                      const std::set<std::string>& ids) {
  std::vector<std::string> globs;
  for (const std::string& list : lists) {
    for (const std::string& glob :
         takes_any_case(list, ids) ? std::vector{list} : split(list, ',')) {
      if (!glob.empty()) globs.push_back(glob);
    }
  }
  return globs;
}

bool filter_takes_case(const CaseFilter& filter, const std::string& id) {
  const auto takes = [&](const std::string& glob) { return glob_takes_case(glob, id); };
  if (std::ranges::any_of(filter.excludes, takes)) return false;
  return (filter.ids.empty() && filter.globs.empty()) || holds(filter.ids, id) ||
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
  const ProgramOptions& options = listed.program->options();
  const WorkerSet no_workers{{}, {}, placement};
  Side side;
  side.plan.settings = settings;
  side.plan.settings.ceilings = settings.ceilings && options.kind == ProgramKind::kokkos;
  side.context = describe_context(no_workers);
  side.context.program = name_of(options.kind);
  side.context.executable = options.path;
  if (options.record_arguments) side.context.arguments = options.arguments;
  // A worker's OpenMP is set up by the driver, but a program's is left as it is.
  side.context.settings = runtime_settings(environment_of(options));
  side.warnings = timing_warnings(no_workers);
  side.open_source = [program = listed.program, failure = listed.failure](const Measurement&) {
    return std::make_unique<ProgramSource>(program, failure);
  };
  side.program = listed.program;
  if (listed.failure) side.listing_failure = without_arguments(listed.failure->what(), options);
  side.times_all_cases_at_once = listed.program->times_all_cases_at_once();
  return side;
}

void plan_program_case(Side& side, const std::string& id) {
  PlannedCase& planned = side.plan.cases.emplace_back();
  planned.spec.id = id + side.program->options().id_suffix;
  planned.spec.workload = family_of_case(id);
  planned.spec.threads = side.program->options().threads;
  // Revision 1 took such a time as it came, though its meaning depends on the library's version.
  if (side.context.program == name_of(ProgramKind::gbench) &&
      id.find("/threads:") != std::string::npos) {
    planned.revision = 2;
  }
}

/// A lambda's name holds its number within its function, and each Kokkos spells it in its own way.
/// So where a function launches as many on both sides, they are paired in order of first launch.
std::map<std::string, std::string> paired_lambdas(const std::vector<std::string>& old_ids,
                                                  const std::vector<std::string>& new_ids) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> by_home;
  for (const std::string& id : old_ids) by_home[home_of_lambda(id)][0].push_back(id);
  for (const std::string& id : new_ids) by_home[home_of_lambda(id)][1].push_back(id);
  by_home.erase("");
  std::map<std::string, std::string> pairs;
  for (const auto& [home, ids] : by_home) {
    if (ids[0].size() != ids[1].size()) continue;
    for (std::size_t i = 0; i < ids[0].size(); ++i) pairs[ids[0][i]] = ids[1][i];
  }
  return pairs;
}

/// By each id of the old program, the id that it is paired and reported under.
std::map<std::string, std::string> new_ids_of(const ListedProgram& before,
                                              const ListedProgram& after, const NewName& new_name) {
  std::map<std::string, std::string> new_ids = paired_lambdas(before.ids, after.ids);
  std::set<std::string> names(before.ids.begin(), before.ids.end());
  for (const auto& [id, name] : new_ids) names.insert(name);
  for (const std::string& id : before.ids) {
    const std::string name = last_name(id, new_name, names);
    if (names.insert(name).second) new_ids[id] = name;
  }
  return new_ids;
}

/// What was asked for by name must be there, on one side at least.
std::vector<std::string> unmet_by(const CaseFilter& filter, const std::set<std::string>& ids) {
  std::vector<std::string> unmet;
  for (const std::string& id : filter.ids) {
    if (!ids.contains(id)) unmet.push_back("--case " + in_quotes(id) + " is not among the cases");
  }
  for (const std::string& glob : filter.globs) {
    if (!takes_any_case(glob, ids))
      unmet.push_back("--workload " + in_quotes(glob) + " matches no case");
  }
  if (unmet.empty() && ids.empty()) unmet.emplace_back("no case matches the selection");
  return unmet;
}

std::vector<ListedProgram> list_programs(const std::vector<ProgramOptions>& programs) {
  std::vector<ListedProgram> listed;
  for (const ProgramOptions& options : programs) {
    ListedProgram one{make_program(options)};
    if (!listed.empty()) one.program->baseline = listed.back().program;
    try {
      one.ids = one.program->find_cases();
    } catch (const NoAnswer& failure) {
      one.failure = failure;
    }
    // A report holds only parts that add up.
    if (programs.size() == 1 && options.kind == ProgramKind::kokkos) {
      for (const char* sum : {kernels_case, copies_case}) std::erase(one.ids, sum);
    }
    listed.push_back(std::move(one));
  }
  return listed;
}

}  // namespace

std::vector<Side> sides_of_programs(const std::vector<ProgramOptions>& programs,
                                    const Settings& settings, const CaseFilter& given,
                                    const NewName& new_name, const JobPlacement& placement) {
  const std::vector<ListedProgram> listed = list_programs(programs);
  std::vector<Side> sides = mapped(
      listed, [&](const ListedProgram& one) { return side_of_program(one, settings, placement); });
  if (listed.size() == 2) sides[0].new_ids = new_ids_of(listed[0], listed[1], new_name);
  const auto name_on = [&](std::size_t side, const std::string& id) {
    return sides[side].new_ids.contains(id) ? sides[side].new_ids.at(id) : id;
  };
  std::set<std::string> names;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const std::string& id : listed[side].ids) names.insert(name_on(side, id));
  }
  const CaseFilter filter{given.ids, single_globs(given.globs, names),
                          single_globs(given.excludes, names)};

  std::set<std::string> taken;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].named_cases = filter.ids;
    for (const std::string& id : listed[side].ids) {
      if (!filter_takes_case(filter, name_on(side, id))) continue;
      plan_program_case(sides[side], id);
      taken.insert(name_on(side, id));
    }
  }
  if (std::ranges::all_of(sides, &std::string::empty, &Side::listing_failure)) {
    sides.back().plan.unmet = unmet_by(filter, taken);
    for (const std::string& glob : filter.excludes) {
      if (takes_any_case(glob, names)) continue;
      sides.back().plan.notes.push_back("--exclude " + in_quotes(glob) + " matches no case");
    }
  }
  if (taken.empty()) taken = {total_case};
  for (Side& side : sides) {
    if (side.listing_failure.empty()) continue;
    for (const std::string& id : taken) plan_program_case(side, id);
  }
  return sides;
}

Side sweep_of_sides(const std::vector<Side>& sides) {
  Side all = sides.front();
  std::map<int, OpenSource> sources;
  for (const Side& side : sides) {
    sources[side.program->options().threads] = side.open_source;
    if (&side == &sides.front()) continue;
    all.plan.cases.insert(all.plan.cases.end(), side.plan.cases.begin(), side.plan.cases.end());
    for (const auto& [name, value] : side.program->options().variables)
      all.context.settings.erase(name);
    for (const std::string& line : side.plan.unmet) add_once(all.plan.unmet, line);
    if (all.listing_failure.empty()) all.listing_failure = side.listing_failure;
  }
  all.open_source = [sources](const Measurement& measurement) {
    return sources.at(measurement.result.spec.threads)(measurement);
  };
  return all;
}

}  // namespace gpukit
