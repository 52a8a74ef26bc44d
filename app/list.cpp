// `list`: the workloads that the workers offer, and the built-in suites.
#include <fmt/format.h>

#include <map>
#include <set>

#include "console.hpp"
#include "driver/documents/documents.hpp"
#include "driver/plan/offerings.hpp"
#include "driver/plan/plan.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

constexpr std::size_t description_column = 24;

/// Sorted by name. As in a suite, faults, ceilings and idioms need a glob that spells out their
/// family.
std::vector<WorkloadInfo> listed_workloads(const WorkerSet& workers, const Arguments& arguments) {
  std::vector<Given> patterns = listed(given_by_flag(arguments.flags, "--workload"));
  if (patterns.empty()) patterns.emplace_back("--workload", "*");
  const Offerings offerings(workers.catalogues);
  std::map<std::string, WorkloadInfo> by_name;
  for (const Given& pattern : patterns) {
    const std::vector<Match> matches = offerings.matches_of(pattern);
    if (matches.empty() && !offerings.backends().empty()) note(offerings.unknown_workload(pattern));
    for (const Match& match : matches) by_name[match.workload->name] = *match.workload;
  }
  return mapped(by_name, [](const auto& named) { return named.second; });
}

std::string list_entry(const std::string& name, const std::string& about, int width) {
  return labelled_lines("  " + printable(name), printable(about), description_column, width);
}

/// What a run takes where the user says nothing.
std::string defaults_text(const WorkloadInfo& workload) {
  std::string text = "variant=" + joined(names_of(workload.variants), ",");
  if (!workload.default_shape.empty()) text += " shape=" + shape_text(workload.default_shape);
  if (!workload.gpu_shape.empty()) text += " gpu_shape=" + shape_text(workload.gpu_shape);
  for (const ParamInfo& param : workload.params) {
    const std::vector<std::string> values = mapped(param.sweep, to_text);
    text += fmt::format(" {}={}", param.name,
                        values.empty() ? to_text(param.default_value) : joined(values, ","));
  }
  return text;
}

std::string workload_listing(const std::vector<WorkloadInfo>& workloads, int width) {
  std::string text = "Workloads, with their dtypes and what they run by default:\n";
  for (const WorkloadInfo& workload : workloads) {
    const std::string axes = joined(names_of(workload.dtypes), " ") + " " + defaults_text(workload);
    text += list_entry(workload.name, workload.description, width) + list_entry("", axes, width);
  }
  return text;
}

/// Each meaning once, though many workloads share it.
std::string parameter_listing(const std::vector<WorkloadInfo>& workloads, int width) {
  std::set<std::string> entries;
  for (const WorkloadInfo& workload : workloads) {
    for (const ParamInfo& param : workload.params) {
      std::string about = param.description;
      if (!param.choices.empty()) about += " (" + joined(param.choices) + ")";
      if (param.kind == ParamKind::path) about += " (a path)";
      if (!param.variants.empty()) about += " (only for " + joined(names_of(param.variants)) + ")";
      entries.insert(list_entry(param.name, about, width));
    }
  }
  if (entries.empty()) return {};
  return "\nParameters, for --set KEY=VALUE:\n" + joined({entries.begin(), entries.end()}, "");
}

std::string suite_listing(int width) {
  std::string text = "\nSuites:\n";
  for (const SuiteInfo& suite : built_in_suites()) {
    text += list_entry(suite.name, suite.description, width);
  }
  return text;
}

ExitCode run_list(const Arguments& arguments) {
  const Destination destination(arguments.value("--output"));
  const WorkerSet workers = open_workers(worker_paths(arguments), {});
  const std::vector<std::string> failures = start_failures(workers);
  for (const std::string& failure : failures) note(failure);

  const std::vector<WorkloadInfo> workloads = listed_workloads(workers, arguments);
  if (arguments.has("--json") || destination.output()) {
    destination.write(to_json(workloads));
  } else if (!workloads.empty()) {
    const int width = terminal_style(1).width;
    print(workload_listing(workloads, width) + parameter_listing(workloads, width) +
          (arguments.has("--workload") ? "" : suite_listing(width)));
  }
  return failures.empty() && !workloads.empty() ? ExitCode::ok : ExitCode::incomplete;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .summary = "List the workloads with their dtypes, variants and parameters, and the suites",
      .options = {{"--workload", "LIST", "Only these names or globs", Arity::repeated},
                  {"--json", "", "Print the workloads as JSON"},
                  output_option("Write that JSON here"),
                  worker_option()},
      .examples = {{"Everything that can be run", "list"},
                   {"A family of the kokkos suite", "list --workload 'sort.*'"},
                   {"The kernels that selftest plants", "list --workload 'fault.*'"}},
      .run = run_list};
}

}  // namespace gpukit
