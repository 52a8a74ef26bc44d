// `list`: the workloads that the workers offer, and the built-in suites.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "console.hpp"
#include "gpukit/documents/documents.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/plan/plan.hpp"
#include "help.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

constexpr std::size_t description_column = 24;

/// As in a suite, faults and ceilings need a glob that spells out their family.
bool is_listed(const WorkloadInfo& workload, const std::vector<std::string>& globs) {
  const std::string family = workload.name.substr(0, workload.name.find('.'));
  for (const std::string& list : globs) {
    for (const std::string& glob : split(list, ',')) {
      const bool visible = workload.role == Role::workload || folded(glob).starts_with(family);
      if (visible && glob_matches(glob, workload.name)) return true;
    }
  }
  return false;
}

std::vector<WorkloadInfo> listed_workloads(const WorkerSet& workers, const Arguments& arguments) {
  const std::vector<std::string> globs =
      arguments.has("--workload") ? arguments.values("--workload") : std::vector<std::string>{"*"};
  std::map<std::string, WorkloadInfo> by_name;
  for (const Catalogue& catalogue : workers.catalogues) {
    for (const WorkloadInfo& workload : catalogue.workloads)
      by_name.emplace(workload.name, workload);
  }
  std::vector<WorkloadInfo> listed;
  std::vector<std::string> names;
  for (const auto& [name, workload] : by_name) {
    if (is_listed(workload, globs)) listed.push_back(workload);
    if (workload.role == Role::workload) names.push_back(name);
  }
  if (listed.empty() && !names.empty()) note(unknown_name("workload", joined(globs), names));
  return listed;
}

std::string list_entry(const std::string& name, const std::string& about, int width) {
  return labelled_lines("  " + printable(name), printable(about), description_column, width);
}

/// What a run takes where the user says nothing.
std::string defaults_text(const WorkloadInfo& workload) {
  std::string text = "variant=";
  for (const Variant variant : workload.variants) text += fmt::format("{},", name_of(variant));
  text.pop_back();
  if (!workload.default_shape.empty()) text += " shape=" + shape_text(workload.default_shape);
  for (const ParamInfo& param : workload.params) {
    std::vector<std::string> values(param.sweep.size());
    std::transform(param.sweep.begin(), param.sweep.end(), values.begin(), to_text);
    text += fmt::format(" {}={}", param.name,
                        values.empty() ? to_text(param.default_value) : joined(values, ","));
  }
  return text;
}

std::string workload_listing(const std::vector<WorkloadInfo>& workloads, int width) {
  std::string text = "Workloads, with their dtypes and what they run by default:\n";
  for (const WorkloadInfo& workload : workloads) {
    std::string axes;
    for (const DType dtype : workload.dtypes) axes += fmt::format("{} ", name_of(dtype));
    text += list_entry(workload.name, workload.description, width) +
            list_entry("", axes + defaults_text(workload), width);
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
      std::vector<std::string> variants;
      for (const Variant variant : param.variants) variants.emplace_back(name_of(variant));
      if (!variants.empty()) about += " (only for " + joined(variants) + ")";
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
    destination.show([&](const TerminalStyle& style) {
      return workload_listing(workloads, style.width) + parameter_listing(workloads, style.width) +
             (arguments.has("--workload") ? "" : suite_listing(style.width));
    });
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
                   {"The kernels that selftest plants", "list --workload 'fault.*'"}},
      .run = run_list};
}

}  // namespace gpukit
