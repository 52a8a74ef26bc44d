// `list`: the workloads that the workers offer, and the built-in suites.
#include <fmt/core.h>

#include <map>

#include "console.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/plan/plan.hpp"
#include "gpukit/protocol/documents.hpp"
#include "gpukit/report/escape.hpp"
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

std::string parameter_text(const ParamInfo& param) {
  std::string text =
      fmt::format("--set {}={}: {}", param.name, to_text(param.default_value), param.description);
  return param.choices.empty() ? text : fmt::format("{} ({})", text, joined(param.choices));
}

std::string listing(const std::vector<WorkloadInfo>& workloads, bool with_suites, int width) {
  std::string text = "Workloads:\n";
  const auto add = [&](const std::string& name, const std::string& about) {
    text += labelled_lines("  " + printable(name), printable(about), description_column, width);
  };
  for (const WorkloadInfo& workload : workloads) {
    std::vector<std::string> dtypes;
    for (const DType dtype : workload.dtypes) dtypes.emplace_back(name_of(dtype));
    add(workload.name, fmt::format("{} [{}]", workload.description, joined(dtypes, " ")));
    for (const ParamInfo& param : workload.params) add("", parameter_text(param));
  }
  if (!with_suites) return text;
  text += "\nSuites:\n";
  for (const SuiteInfo& suite : built_in_suites()) add(suite.name, suite.description);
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
      return listing(workloads, !arguments.has("--workload"), style.width);
    });
  }
  return failures.empty() && !workloads.empty() ? ExitCode::ok : ExitCode::incomplete;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List the workloads with their dtypes and parameters, and the suites",
          .options = {{"--workload", "LIST", "Only these names or globs", Arity::repeated},
                      {"--json", "", "Print the workloads as JSON"},
                      output_option("Write that JSON here"),
                      worker_option()},
          .examples = {{"Everything that can be run", "list"},
                       {"The kernels that selftest plants", "list --workload 'fault.*'"}},
          .run = run_list};
}

}  // namespace gpukit
