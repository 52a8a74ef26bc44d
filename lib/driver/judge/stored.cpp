// The judgement of `compare`: one stored report against another.
#include "driver/judge/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "driver/documents/dates.hpp"
#include "driver/documents/documents.hpp"
#include "driver/judge/caveats.hpp"
#include "driver/judge/environment.hpp"
#include "driver/judge/unpaired.hpp"
#include "driver/judge/verdict.hpp"

namespace gpukit {
namespace {

/// In the order in which the new run had them, then those that it lacks. An absent one is null.
std::vector<std::pair<const Result*, const Result*>> match_by_id(const Report& old_report,
                                                                 const Report& new_report) {
  std::map<std::string_view, const Result*> unmatched;
  for (const Result& result : old_report.results) unmatched[result.spec.id] = &result;
  std::vector<std::pair<const Result*, const Result*>> matched;
  for (const Result& result : new_report.results) {
    const auto node = unmatched.extract(result.spec.id);
    matched.emplace_back(node ? node.mapped() : nullptr, &result);
  }
  for (const auto& [id, result] : unmatched) matched.emplace_back(result, nullptr);
  return matched;
}

/// What is known of drift, which is as little as for the case with the shortest history.
std::string drift_evidence(const std::vector<UnpairedCase>& cases, double assumed_drift) {
  std::size_t fewest = cases.front().earlier_best_s.size();
  std::size_t most = 0;
  for (const UnpairedCase& unpaired : cases) {
    fewest = std::min(fewest, unpaired.earlier_best_s.size());
    most = std::max(most, unpaired.earlier_best_s.size());
  }
  if (most == 0) {
    return fmt::format(
        "Weak evidence: the runs did not alternate and no --history covers them, so a change of "
        "under {} in a case's best time is put down to drift.",
        in_percent(assumed_drift));
  }
  return fmt::format(
      "{} evidence: the runs did not alternate; drift is estimated from {} earlier {}.",
      fewest + 1 >= 2 * least_repeats ? "Moderate" : "Weak",
      fewest == most ? std::to_string(most) : fmt::format("{} to {}", fewest, most),
      most == 1 ? "run" : "runs");
}

/// The more rounds a run has, the better its best time.
bool has_lopsided_rounds(const UnpairedCase& unpaired) {
  const std::size_t before = round_count(*unpaired.before);
  const std::size_t after = round_count(*unpaired.after);
  return std::min(before, after) > 0 && std::max(before, after) > 3 * std::min(before, after);
}

std::string stored_evidence(const std::vector<UnpairedCase>& cases, const Context& old_context,
                            const Context& new_context, double assumed_drift) {
  const bool hardware_differs = !same_hardware(old_context, new_context);
  std::string text = "No evidence: no case has rounds or history enough to show its noise.";
  if (std::any_of(cases.begin(), cases.end(), shows_its_noise)) {
    text = drift_evidence(cases, assumed_drift);
  }
  if (hardware_differs) text += " The hardware differs, so a change need not come from the code.";
  if (std::any_of(cases.begin(), cases.end(), has_lopsided_rounds)) {
    text +=
        " One run has far more rounds, which favours its best times; use the same settings for "
        "both.";
  }
  if (old_context.command == CommandKind::gbench || new_context.command == CommandKind::gbench) {
    text +=
        " Google Benchmark's repetitions count as rounds, but they share one process and so "
        "understate the noise; a single one shows none (see --benchmark_repetitions).";
  }
  if (new_context.command == CommandKind::nvbench) {
    text += " nvbench's samples share one process, and so understate the noise.";
  }
  return text;
}

/// Why the new run may not show the new code as the old run shows the old. Empty if nothing does.
std::string why_not_alike(const Baseline& baseline, const Report& new_report) {
  const Context& old_context = baseline.report.context;
  const Context& new_context = new_report.context;
  if (!same_hardware(old_context, new_context) || !baseline.of_other_hardware.empty()) {
    return "the hardware differs (give --history with runs like the new one";
  }
  if (configuration_text(old_context) != configuration_text(new_context)) {
    return "the runs differ in their threads or in a debug build (measure both alike";
  }
  const auto old_date = seconds_of_date(old_context.date);
  const auto new_date = seconds_of_date(new_context.date);
  return old_date && new_date && *old_date - *new_date > stale_seconds
             ? "the new run is much older than the old one (measure the new code"
             : "";
}

}  // namespace

Comparison compare_reports(const Baseline& baseline, const Report& new_report,
                           const StoredRules& rules) {
  const Context& old_context = baseline.report.context;
  const Context& new_context = new_report.context;
  Gate gate(rules.policy);
  if (!baseline.report.complete) gate.mark_incomplete("the old run is incomplete");
  const auto has_error = [](const WorkerInfo& worker) { return !worker.error.empty(); };
  if (!new_report.complete || std::ranges::any_of(new_context.workers, has_error))
    gate.mark_incomplete("the new run is incomplete");
  const bool same_method = method_text(old_context) == method_text(new_context);
  if (!same_method) {
    gate.mark_incomplete(fmt::format("the old run was measured by {}, and the new one by {}",
                                     method_text(old_context), method_text(new_context)));
  }
  const std::string unlike = why_not_alike(baseline, new_report);
  if (!unlike.empty() && !rules.policy.excuses.unlike) {
    gate.mark_incomplete(unlike + ", or give --allow-unlike)");
  }
  const bool hardware_differs = !same_hardware(old_context, new_context);

  std::vector<UnpairedCase> cases;
  for (const auto& [before, after] : match_by_id(baseline.report, new_report)) {
    if (!gate.admit(before, after) || !same_method) continue;
    UnpairedCase unpaired{before, after, threshold_of(rules.thresholds, after->spec.id)};
    const auto earlier = baseline.earlier.find(after->spec.id);
    // Runs on other hardware say nothing about how far a time on this can stray.
    if (earlier != baseline.earlier.end() && !hardware_differs) {
      unpaired.earlier_best_s = earlier->second;
    }
    cases.push_back(std::move(unpaired));
  }
  for (ComparedCase& judged : judge_unpaired(cases, rules.assumed_drift)) {
    gate.add(std::move(judged));
  }

  Comparison comparison = std::move(gate).conclude();
  comparison.method = "compare";
  comparison.evidence = same_method
                            ? stored_evidence(cases, old_context, new_context, rules.assumed_drift)
                            : "No evidence: the runs were measured in different ways.";
  const std::string caveat = layout_caveat(comparison, old_context, new_context);
  if (!caveat.empty()) comparison.evidence += " Also, " + caveat + ".";
  comparison.environment = environment_differences(old_context, new_context);
  comparison.warnings.insert(comparison.warnings.end(), baseline.warnings.begin(),
                             baseline.warnings.end());
  return comparison;
}

}  // namespace gpukit
