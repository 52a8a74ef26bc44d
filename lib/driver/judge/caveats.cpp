// What the verdicts of a comparison do not show: code placement, and cases that were not selected.
#include "driver/judge/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool has_stable_layout(const Context& context) {
  return !context.workers.empty() &&
         std::ranges::all_of(context.workers, &WorkerInfo::stable_layout);
}

/// By workload: its dtypes, variants and layouts, as in `dtype f32`.
using Offers = std::map<std::string, std::set<std::string>>;

Offers offers_in(const std::vector<WorkloadInfo>& workloads) {
  Offers offers;
  for (const WorkloadInfo& workload : workloads) {
    if (workload.role != Role::workload) continue;
    std::set<std::string>& values = offers[workload.name];
    for (const std::string& name : names_of(workload.dtypes)) values.insert("dtype " + name);
    for (const std::string& name : names_of(workload.variants)) values.insert("variant " + name);
    for (const std::string& name : names_of(workload.layouts)) values.insert("layout " + name);
  }
  return offers;
}

}  // namespace

std::string layout_caveat(const Comparison& comparison, const Context& old_context,
                          const Context& new_context) {
  const auto changed = [](const ComparedCase& entry) {
    return entry.verdict == Verdict::slower || entry.verdict == Verdict::faster;
  };
  const bool old_is_stable = has_stable_layout(old_context);
  const bool new_is_stable = has_stable_layout(new_context);
  if ((old_is_stable && new_is_stable) || std::ranges::none_of(comparison.cases, changed))
    return {};
  const char* sides = old_is_stable   ? "the new side was"
                      : new_is_stable ? "the old side was"
                                      : "both sides were";
  return fmt::format(
      "code placement may explain a change, unless {} built with gpukit::stable_layout", sides);
}

void warn_of_dropped_offers(Comparison& comparison, const std::vector<WorkloadInfo>& old_workloads,
                            const std::vector<WorkloadInfo>& new_workloads) {
  if (new_workloads.empty()) return;
  const Offers kept = offers_in(new_workloads);
  std::set<std::string> listed;
  for (const ComparedCase& entry : comparison.cases) {
    listed.insert(entry.id.substr(0, entry.id.find('/')));
  }
  std::vector<std::string> dropped;
  for (const auto& [name, values] : offers_in(old_workloads)) {
    if (!kept.contains(name)) {
      if (!listed.contains(name)) dropped.push_back(name);
      continue;
    }
    for (const std::string& value : values) {
      if (!kept.at(name).contains(value)) dropped.push_back(fmt::format("{} with {}", name, value));
    }
  }
  if (dropped.empty()) return;
  comparison.warnings.push_back(
      {"no_longer_offered", fmt::format("Only the old side offers {}.", joined(dropped))});
}

}  // namespace gpukit
