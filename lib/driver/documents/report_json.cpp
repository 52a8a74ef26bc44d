// The JSON of a report.
#include "driver/documents/report_json.hpp"

#include <map>

#include "driver/documents/commit.hpp"
#include "driver/documents/data_fields.hpp"
#include "driver/documents/documents.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {

void describe(const auto& field, Is<Timing> auto& timing) {
  field.required("median_s", timing.median_s);
  field("min_s", timing.min_s);
  field("ci_low_s", timing.ci_low_s);
  field("ci_high_s", timing.ci_high_s);
  field("device_median_s", timing.device_median_s);
  field("rounds", timing.rounds);
}

void describe(const auto& field, Is<Checks> auto& checks) {
  field("made", checks.made);
  field("failed", checks.failed);
}

void describe(const auto& field, Is<SoakTally> auto& tally) {
  field("workload", tally.workload);
  field("backend", tally.backend);
  field("cases", tally.cases);
  field("checks", tally.checks);
  field("failed", tally.failed);
}

void describe(const auto& field, Is<Soak> auto& soak) {
  field("duration_s", soak.duration_s);
  field("tallies", soak.tallies);
}

void describe(const auto& field, Is<Result> auto& result) {
  describe(field, result.spec);
  field("revision", result.revision);
  field("inputs_digest", result.inputs);
  field.required("status", result.status);
  field("message", result.message);
  field("reproduce", result.reproduce);
  field("validation", result.validation);
  field("known_defect", result.known_defect);
  field("checks", result.checks);
  field("bytes", result.bytes);
  field("bytes_per_second", result.bytes_per_second);
  field("flops", result.flops);
  field("flops_per_second", result.flops_per_second);
  field("ceiling_fraction", result.ceiling_fraction);
  field("roof", result.roof);
  field("cache_level", result.cache_level);
  field("execution", result.execution);
  field("counters", result.counters);
  field("share", result.share);
  field("trifle", result.is_trifle);
  field("slowest_rank", result.slowest_rank);
  field("imbalance", result.imbalance);
  field("peak_bytes", result.peak_bytes);
  field("timing", result.timing);
  field("warnings", result.warnings);
}

void describe(const auto& field, Is<Ceiling> auto& ceiling) {
  field.required("backend", ceiling.backend);
  field("threads", ceiling.threads);
  field("memory", ceiling.memory);
  field("traffic", ceiling.traffic);
  field("mix", ceiling.mix);
  field("cache_level", ceiling.cache_level);
  field("working_set_bytes", ceiling.working_set_bytes);
  field.required("bytes_per_second", ceiling.bytes_per_second);
  field("peak_fraction", ceiling.peak_fraction);
  field("case_id", ceiling.case_id);
}

void describe(const auto& field, Is<ComputeCeiling> auto& ceiling) {
  field.required("backend", ceiling.backend);
  field("threads", ceiling.threads);
  field.required("dtype", ceiling.dtype);
  field.required("flops_per_second", ceiling.flops_per_second);
  field("case_id", ceiling.case_id);
}

void write_json(JsonWriter& json, const ReportCommand& command) { json.string(command.name()); }

void read_json(const JsonValue& json, ReportCommand& command) {
  std::string name;
  read_json(json, name);
  command = ReportCommand(std::move(name));
}

void describe(const auto& field, Is<Context> auto& context) {
  field("gpukit_version", context.gpukit_version);
  field("command", context.command);
  field("host", context.host);
  field("cpu", context.cpu);
  field("cores", context.cores);
  field("caches", context.caches);
  field("memory_bytes", context.memory_bytes);
  field("os", context.os);
  field("date", context.date);
  field("rank", context.rank);
  field("world_size", context.world_size);
  field("device", context.device);
  field("cache", context.cache);
  field("tags", context.tags);
  field("settings", context.settings);
  field("tuning_params", context.tuning_params);
  field("workers", context.workers);
  field("warnings", context.warnings);
  field("commit", context.commit);
  field("commit_date", context.commit_date);
  field("commit_subject", context.commit_subject);
  field("program", context.program);
  field("executable", context.executable);
  field("arguments", context.arguments);
}

void describe(const auto& field, Is<MissedExpectation> auto& missed) {
  field("cases", missed.cases);
  field("case_id", missed.case_id);
  field("measured", missed.measured);
  field("message", missed.message);
}

void settle(Context& context, const JsonValue& /*json*/) { take_commit_from_tags(context); }

void settle(Timing& timing, const JsonValue& json) {
  if (!JsonObject(json).find("min_s")) timing.min_s = timing.median_s;
  check_seconds(timing.median_s, json, "median_s");
  check_seconds(timing.min_s, json, "min_s");
  std::erase_if(timing.rounds, [](const Round& round) { return round.samples_s.empty(); });
}

void settle(Result& result, const JsonValue& json) {
  settle(result.spec, json);
  if (result.bytes.value_or(0) < 0 || result.bytes_per_second.value_or(0) < 0 ||
      result.flops.value_or(0) < 0 || result.flops_per_second.value_or(0) < 0 ||
      result.ceiling_fraction.value_or(0) < 0) {
    json.fail("bytes, flops, their rates and ceiling_fraction cannot be negative");
  }
  if (is_measured(result.status)) return;
  result.timing.reset();
  result.bytes_per_second.reset();
  result.flops_per_second.reset();
  result.ceiling_fraction.reset();
  result.roof.reset();
}

namespace {

/// Down to each field of a result, which then takes one line.
constexpr std::size_t report_levels = 3;

/// All but the results, which come last so that a partial report can grow.
void write_head(JsonWriter& json, const Report& report, bool complete) {
  const FieldWriter field{json};
  json.begin_object();
  field("schema_version", report_schema_version);
  field("complete", complete);
  field("context", report.context);
  json.key("config").tree(report.config);
  field("ceilings", report.ceilings);
  field("compute_ceilings", report.compute_ceilings);
  field("missed_expectations", report.missed_expectations);
  field("soak", report.soak);
  field("data_findings", report.data_findings);
  field("data", report.data);
}

/// An update, which only a partial report has, replaces its case but keeps the earlier rounds.
void read_results(const JsonObject& report, std::vector<Result>& results) {
  FieldReader{report}.required("results", results);
  std::map<std::string, std::size_t> index_of;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (index_of.emplace(results[i].spec.id, i).second) continue;
    report.at("results").items()[i].fail("duplicate id " + in_quotes(results[i].spec.id) +
                                         "; a report holds each case once");
  }
  std::vector<Result> updates;
  FieldReader{report}("updates", updates);
  for (Result& update : updates) {
    const auto [entry, is_new] = index_of.emplace(update.spec.id, results.size());
    Result& result = is_new ? results.emplace_back() : results[entry->second];
    if (result.timing && update.timing) {
      for (Round& round : update.timing->rounds) result.timing->rounds.push_back(std::move(round));
      update.timing->rounds = std::move(result.timing->rounds);
    }
    result = std::move(update);
  }
}

}  // namespace

std::string to_json(const Report& report) {
  JsonWriter json(report_levels);
  write_head(json, report, report.complete);
  write_json(json.key("results"), report.results);
  json.end_object();
  return json.take();
}

std::string to_json(const Context& context) { return json_text(context, report_levels); }

std::string to_json(const std::vector<WorkloadInfo>& workloads) {
  return json_text(std::map<std::string, std::vector<WorkloadInfo>>{{"workloads", workloads}},
                   report_levels);
}

std::string partial_head(const Report& report) {
  JsonWriter json;
  write_head(json, report, false);
  json.key("results").begin_array();
  const std::string whole = json.take();
  return whole.substr(0, whole.rfind(']')) + "\n";
}

std::string partial_line(const Result& result) { return json_text(result) + "\n"; }

Report report_from_json(const JsonValue& json) {
  const JsonObject object(json);
  check_schema_version(object.at("schema_version"), report_schema_version);
  const FieldReader field{object};
  Report report;
  field.required("complete", report.complete);
  field("context", report.context);
  field("ceilings", report.ceilings);
  field("compute_ceilings", report.compute_ceilings);
  field("missed_expectations", report.missed_expectations);
  field("soak", report.soak);
  field("data_findings", report.data_findings);
  field("data", report.data);
  read_results(object, report.results);
  return report;
}

}  // namespace gpukit
