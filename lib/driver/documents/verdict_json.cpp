// The JSON of a comparison and of a fleet.
#include "driver/documents/data_fields.hpp"
#include "driver/documents/documents.hpp"
#include "driver/documents/report_json.hpp"
#include "driver/documents/verdict_fields.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {

void describe(const auto& field, Is<ComparedCase> auto& compared) {
  field.required("id", compared.id);
  field.required("verdict", compared.verdict);
  field("ratio", compared.ratio);
  field("ci_low", compared.ci_low);
  field("ci_high", compared.ci_high);
  field("best_ratio", compared.best_ratio);
  field("mean_ratio", compared.mean_ratio);
  field("fails_gate", compared.fails_gate);
  field("unchecked", compared.unchecked);
  field("old_median_s", compared.old_median_s);
  field("new_median_s", compared.new_median_s);
  field("threshold", compared.threshold);
  field("detectable_change", compared.detectable_change);
  field("rounds", compared.rounds);
  field("message", compared.message);
  field("reproduce", compared.reproduce);
  field("profile", compared.profile);
  field("old_status", compared.old_status);
  field("new_status", compared.new_status);
  field("old_counters", compared.old_counters);
  field("new_counters", compared.new_counters);
  field("time_lost_s", compared.time_lost_s);
  field("share", compared.share);
  field("trifle", compared.is_trifle);
  field("slowest_rank", compared.slowest_rank);
  field("imbalance", compared.imbalance);
  field("old_peak_bytes", compared.old_peak_bytes);
  field("new_peak_bytes", compared.new_peak_bytes);
}

void describe(const auto& field, Is<Comparison> auto& comparison) {
  field.required("verdict", comparison.verdict);
  field("exit_code", comparison.exit_code);
  field("complete", comparison.complete);
  field("summary", comparison.summary);
  field("method", comparison.method);
  field("evidence", comparison.evidence);
  field("old", comparison.old_label);
  field("new", comparison.new_label);
  field("environment", comparison.environment);
  field("warnings", comparison.warnings);
  field("data_findings", comparison.data_findings);
  field("data", comparison.data);
  field.required("cases", comparison.cases);
}

void describe(const auto& field, Is<Finding> auto& finding) {
  field.required("problem", finding.problem);
  field("case_id", finding.case_id);
  field("message", finding.message);
  field("reproduce", finding.reproduce);
}

void describe(const auto& field, Is<FleetMember> auto& member) {
  field.required("name", member.name);
  field("file", member.file);
  field("host", member.host);
  field("rank", member.rank);
  field("device", member.device);
  field("cases", member.cases);
  field("unchecked_cases", member.unchecked_cases);
  field("relative_time", member.relative_time);
  field("findings", member.findings);
  field("findings_left_out", member.findings_left_out);
  field("judged", member.judged);
}

void describe(const auto& field, Is<HardwareGroup> auto& group) {
  field.required("hardware", group.hardware);
  field("members", group.members);
  field("cases", group.cases);
  field("judged_cases", group.judged_cases);
  field("detectable_change", group.detectable_change);
}

void describe(const auto& field, Is<Fleet> auto& fleet) {
  field.required("exit_code", fleet.exit_code);
  field("summary", fleet.summary);
  field.required("members", fleet.members);
  field("groups", fleet.groups);
  field("findings", fleet.findings);
  field("notes", fleet.notes);
  field("caveats", fleet.caveats);
}

namespace {

/// What a verdict means for a job, where a file holds only the verdict.
ExitCode usual_exit_code(Verdict verdict) {
  if (verdict == Verdict::slower) return ExitCode::regression;
  const bool unfinished = verdict == Verdict::failed || verdict == Verdict::missing;
  return unfinished ? ExitCode::incomplete : ExitCode::ok;
}

}  // namespace

void settle(ComparedCase& compared, const JsonValue& json) {
  if (compared.ratio.value_or(1) <= 0) json.fail("the ratio must be above 0");
  if (!JsonObject(json).find("fails_gate")) {
    compared.fails_gate = usual_exit_code(compared.verdict) != ExitCode::ok;
  }
}

void settle(Comparison& comparison, const JsonValue& json) {
  if (!JsonObject(json).find("exit_code"))
    comparison.exit_code = usual_exit_code(comparison.verdict);
}

std::string to_json(const Comparison& comparison) {
  return versioned_json(comparison, comparison_schema_version);
}

std::string to_json(const Fleet& fleet) { return versioned_json(fleet, fleet_schema_version); }

Comparison comparison_from_json(const JsonValue& json) {
  return from_versioned_json<Comparison>(json, comparison_schema_version);
}

Fleet fleet_from_json(const JsonValue& json) {
  return from_versioned_json<Fleet>(json, fleet_schema_version);
}

}  // namespace gpukit
