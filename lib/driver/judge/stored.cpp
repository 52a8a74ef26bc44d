// The judgement of `compare`: one stored report against another.
#include "driver/judge/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "driver/documents/documents.hpp"
#include "driver/judge/caveats.hpp"
#include "driver/judge/drift.hpp"
#include "driver/judge/environment.hpp"
#include "driver/judge/single_times.hpp"
#include "driver/judge/verdict.hpp"

namespace gpukit {
namespace {

/// From this many earlier runs on, drift is measured more than it is assumed.
constexpr std::size_t ample_history = 5;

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

UnpairedCase unpaired_case(const Result& before, const Result& after, double threshold) {
  UnpairedCase unpaired{after.spec.id,      threshold,         round_times(before),
                        round_times(after), best_time(before), best_time(after)};
  if (before.timing && before.timing->summary) unpaired.old_summary = log_time_of(before);
  if (after.timing && after.timing->summary) unpaired.new_summary = log_time_of(after);
  return unpaired;
}

/// What is known of drift, which is as little as for the case with the shortest history.
std::string drift_evidence(const std::vector<UnpairedCase>& cases, double assumed_drift,
                           bool like_for_like) {
  std::size_t fewest = cases.front().earlier_runs.size();
  std::size_t most = 0;
  for (const UnpairedCase& unpaired : cases) {
    fewest = std::min(fewest, unpaired.earlier_runs.size());
    most = std::max(most, unpaired.earlier_runs.size());
  }
  if (most == 0) {
    return fmt::format(
        "Weak evidence: the runs did not alternate and no --history covers them, so a change of "
        "under {} in a case's {} time is put down to drift.",
        in_percent(assumed_drift), is_quiet_machine(assumed_drift) ? "median" : "best");
  }
  return fmt::format(
      "{} evidence: the runs did not alternate; drift is estimated from {} earlier {}.",
      fewest >= ample_history && like_for_like ? "Moderate" : "Weak",
      fewest == most ? std::to_string(most) : fmt::format("{} to {}", fewest, most),
      most == 1 ? "run" : "runs");
}

/// The more rounds a run has, the better its best time.
bool has_lopsided_rounds(const UnpairedCase& unpaired) {
  const std::size_t before = unpaired.old_rounds.size();
  const std::size_t after = unpaired.new_rounds.size();
  if (unpaired.old_summary || unpaired.new_summary) return false;
  return std::min(before, after) > 0 && std::max(before, after) > 3 * std::min(before, after);
}

std::string stored_evidence(const std::vector<UnpairedCase>& cases, const Context& old_context,
                            const Context& new_context, double assumed_drift) {
  const bool hardware_differs = !same_hardware(old_context, new_context);
  std::string text = "No evidence: no case has rounds or history enough to show its noise.";
  if (std::any_of(cases.begin(), cases.end(), shows_its_noise)) {
    text = drift_evidence(cases, assumed_drift, !hardware_differs);
  }
  if (hardware_differs) text += " The hardware differs, so a change need not come from the code.";
  if (!is_quiet_machine(assumed_drift) &&
      std::any_of(cases.begin(), cases.end(), has_lopsided_rounds)) {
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

}  // namespace

Comparison compare_reports(const Baseline& baseline, const Report& new_report,
                           const StoredRules& rules) {
  const Context& old_context = baseline.report.context;
  const Context& new_context = new_report.context;
  Gate gate(rules.policy);
  if (!baseline.report.complete) gate.mark_incomplete("the old run is incomplete");
  if (!new_report.complete) gate.mark_incomplete("the new run is incomplete");
  const bool same_method = method_text(old_context) == method_text(new_context);
  if (!same_method) {
    gate.mark_incomplete(fmt::format("the old run was measured by {}, and the new one by {}",
                                     method_text(old_context), method_text(new_context)));
  }
  const bool hardware_differs = !same_hardware(old_context, new_context);

  std::vector<UnpairedCase> cases;
  std::vector<UnpairedCase> with_rounds;
  std::vector<SingleTime> single;
  for (const auto& [before, after] : match_by_id(baseline.report, new_report)) {
    if (!gate.admit(before, after) || !same_method) continue;
    UnpairedCase& unpaired = cases.emplace_back(
        unpaired_case(*before, *after, threshold_of(rules.thresholds, after->spec.id)));
    const bool is_single = rounds_of(unpaired) < min_gate_rounds;
    const auto earlier = baseline.earlier.find(after->spec.id);
    // Runs on other hardware say nothing about how far one time on this can stray.
    if (earlier != baseline.earlier.end() && !(is_single && hardware_differs)) {
      unpaired.earlier_runs = earlier->second.times;
    }
    if (is_single && shows_its_noise(unpaired) && !is_quiet_machine(rules.assumed_drift)) {
      single.push_back({unpaired, earlier->second.runs});
    } else {
      with_rounds.push_back(unpaired);
    }
  }
  for (ComparedCase& judged : judge_unpaired(with_rounds, rules.assumed_drift)) {
    gate.add(std::move(judged));
  }
  for (ComparedCase& judged : judge_single_times(single, rules.assumed_drift)) {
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
