// The judgement of `compare`: one stored report against another.
#include "gpukit/analysis/stored.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "gpukit/analysis/drift.hpp"
#include "gpukit/analysis/environment.hpp"
#include "gpukit/analysis/verdict.hpp"
#include "gpukit/documents/documents.hpp"

namespace gpukit {
namespace {

/// From this many earlier runs on, drift is measured more than it is assumed.
constexpr std::size_t ample_history = 5;

struct BothResults {
  const Result* old_result = nullptr;
  const Result* new_result = nullptr;
};

std::map<std::string_view, BothResults> match_by_id(const Report& old_report,
                                                    const Report& new_report) {
  std::map<std::string_view, BothResults> matched;
  for (const Result& result : old_report.results) matched[result.spec.id].old_result = &result;
  for (const Result& result : new_report.results) matched[result.spec.id].new_result = &result;
  return matched;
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
  return std::min(before, after) > 0 && std::max(before, after) > 3 * std::min(before, after);
}

std::string stored_evidence(const std::vector<UnpairedCase>& cases, const Context& old_context,
                            const Context& new_context, double assumed_drift) {
  const bool hardware_differs = !same_hardware(old_context, new_context);
  const bool cache_differs = old_context.cache != new_context.cache;
  std::string text = "No evidence: no case has rounds or history enough to show its noise.";
  if (std::any_of(cases.begin(), cases.end(), shows_its_noise)) {
    text = drift_evidence(cases, assumed_drift, !hardware_differs && !cache_differs);
  }
  if (hardware_differs) text += " The hardware differs, so a change need not come from the code.";
  if (cache_differs) text += " One run had warm caches and the other cold.";
  if (!is_quiet_machine(assumed_drift) &&
      std::any_of(cases.begin(), cases.end(), has_lopsided_rounds)) {
    text +=
        " One run has far more rounds, which favours its best times; use the same settings for "
        "both.";
  }
  if (old_context.command == gbench_command || new_context.command == gbench_command) {
    text +=
        " Google Benchmark's repetitions count as rounds, but they share one process and so "
        "understate the noise; a single one shows none (see --benchmark_repetitions).";
  }
  return text;
}

}  // namespace

Comparison compare_reports(const Report& old_report, const Report& new_report,
                           const History& history, const StoredRules& rules) {
  Gate gate(rules.policy);
  if (!old_report.complete) gate.mark_incomplete("the old run is incomplete");
  if (!new_report.complete) gate.mark_incomplete("the new run is incomplete");

  std::vector<UnpairedCase> cases;
  for (const auto& [id, both] : match_by_id(old_report, new_report)) {
    if (!gate.admit(both.old_result, both.new_result)) continue;
    cases.push_back({std::string(id), threshold_of(rules.thresholds, id),
                     round_times(*both.old_result), round_times(*both.new_result),
                     best_time(*both.old_result), best_time(*both.new_result),
                     history.times_of(*both.old_result)});
  }
  for (ComparedCase& judged : judge_unpaired(cases, rules.assumed_drift)) {
    gate.add(std::move(judged));
  }

  Comparison comparison = std::move(gate).conclude();
  comparison.method = "compare";
  comparison.evidence =
      stored_evidence(cases, old_report.context, new_report.context, rules.assumed_drift);
  comparison.environment = environment_differences(old_report.context, new_report.context);
  return comparison;
}

}  // namespace gpukit
