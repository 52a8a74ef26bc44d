// Runs, comparisons and fleets as CSV, with figures in full and in the units of the JSON.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "driver/report/case_labels.hpp"
#include "driver/report/csv_row.hpp"
#include "driver/report/formats.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

void add_case_columns(CsvRow& row, const Case& spec) {
  std::vector<std::string> params;
  for (const auto& [name, value] : spec.params) params.push_back(name + '=' + to_text(value));
  row.text("id", spec.id);
  row.text("workload", spec.workload);
  row.text("backend", spec.backend);
  row.text("dtype", has_axes(spec) ? name_of(spec.dtype) : "");
  row.text("shape", shape_text(spec.shape));
  row.text("variant", has_axes(spec) ? name_of(spec.variant) : "");
  row.text("layout", has_axes(spec) ? name_of(spec.layout) : "");
  row.text("memory", has_axes(spec) ? name_of(spec.memory) : "");
  row.text("params", joined(params, " "));
}

/// A member of an optional struct, or nothing.
template <class Value, class Struct, class Member>
std::optional<Value> member_of(const std::optional<Struct>& whole, Member Struct::*member) {
  return whole ? std::optional<Value>((*whole).*member) : std::nullopt;
}

/// `yes`, `tied` or `no`; nothing for a case that was not ranked.
std::string_view fastest_text(const Result& result, const std::vector<const Result*>& fastest) {
  if (!result.timing || fastest.empty()) return "";
  if (std::find(fastest.begin(), fastest.end(), &result) == fastest.end()) return "no";
  return fastest.size() == 1 ? "yes" : "tied";
}

CsvRow result_row(const Rival& rival, const Rivals& rivals, const Context& context) {
  const Result& result = *rival.result;
  const Mismatch mismatch =
      result.validation.value_or(Validation{}).first_mismatch.value_or(Mismatch{});
  CsvRow row;
  add_case_columns(row, result.spec);
  row.integer("threads", member_of<std::int64_t>(result.execution, &Execution::threads));
  row.integer("revision", result.revision);
  row.text("status", name_of(result.status));
  row.real("median_s", member_of<double>(result.timing, &Timing::median_s));
  row.real("min_s", member_of<double>(result.timing, &Timing::min_s));
  row.real("ci_low_s", member_of<double>(result.timing, &Timing::ci_low_s));
  row.real("ci_high_s", member_of<double>(result.timing, &Timing::ci_high_s));
  row.real("device_median_s", member_of<double>(result.timing, &Timing::device_median_s));
  row.integer("bytes", result.bytes);
  row.real("bytes_per_second", result.bytes_per_second);
  row.real("ceiling_fraction", result.ceiling_fraction);
  row.text("cache_level", result.cache_level);
  row.integer("checked", member_of<std::int64_t>(result.validation, &Validation::checked));
  row.integer("mismatches", member_of<std::int64_t>(result.validation, &Validation::mismatches));
  row.real("max_error", member_of<double>(result.validation, &Validation::max_error));
  row.real("tolerance", member_of<double>(result.validation, &Validation::tolerance));
  row.text("error_unit", result.validation ? result.validation->unit : "");
  row.text("message", result.message);
  row.text("host", context.host);
  row.text("date", context.date);
  for (const auto& [key, value] : context.tags) row.text("tag." + key, value);
  // New columns go last, since scripts may count them.
  row.integer("flops", result.flops);
  row.real("flops_per_second", result.flops_per_second);
  row.text("roof", result.ceiling_fraction ? name_of(result.roof.value_or(Roof::memory)) : "");
  row.real("speedup", rival.speedup);
  row.text("fastest", fastest_text(result, rivals.fastest));
  row.text("mismatch_operand", mismatch.operand);
  row.text("mismatch_position", fmt::to_string(fmt::join(mismatch.position, " ")));
  return row;
}

CsvRow comparison_row(const ComparedCase& compared) {
  CsvRow row;
  row.text("id", compared.id);
  row.text("verdict", name_of(compared.verdict));
  row.text("fails_gate", compared.fails_gate ? "true" : "false");
  row.real("ratio", compared.ratio);
  row.real("ci_low", compared.ci_low);
  row.real("ci_high", compared.ci_high);
  row.real("old_median_s", compared.old_median_s);
  row.real("new_median_s", compared.new_median_s);
  row.real("threshold", compared.threshold);
  row.real("detectable_change", compared.detectable_change);
  row.integer("rounds", compared.rounds);
  row.text("message", compared.message);
  row.real("best_ratio", compared.best_ratio);
  row.text("unchecked", compared.unchecked ? "true" : "false");
  row.real("mean_ratio", compared.mean_ratio);
  return row;
}

CsvRow finding_row(const FleetMember& member, const std::optional<Finding>& finding) {
  CsvRow row;
  row.text("member", member.name);
  row.text("host", member.host);
  row.integer("rank", member.rank);
  row.integer("device", member.device);
  row.text("file", member.file);
  row.real("relative_time", member.relative_time);
  row.text("status", finding ? name_of(finding->problem) : clear_status(member));
  row.text("id", finding ? finding->case_id : "");
  row.text("message", finding ? finding->message : "");
  row.integer("unchecked_cases", member.unchecked_cases);
  return row;
}

}  // namespace

std::string csv_text(const Report& report) {
  std::map<const Result*, std::string> lines;  // In the order of the run.
  for (const Rivals& rivals : find_rivals(report)) {
    for (const Rival& rival : rivals.all)
      lines[rival.result] = result_row(rival, rivals, report.context).line();
  }
  const Result blank;
  std::string text = result_row({&blank}, {}, report.context).header();
  for (const auto& line : lines) text += line.second;
  return text;
}

std::string csv_text(const Comparison& comparison) {
  std::string text = comparison_row({}).header();
  for (const ComparedCase& compared : comparison.cases) text += comparison_row(compared).line();
  return text;
}

std::string csv_text(const Fleet& fleet) {
  std::string text = finding_row({}, {}).header();
  for (const Finding& finding : fleet.findings) text += finding_row({}, finding).line();
  for (const FleetMember& member : fleet.members) {
    if (member.findings.empty()) text += finding_row(member, {}).line();
    for (const Finding& finding : member.findings) text += finding_row(member, finding).line();
  }
  return text;
}

}  // namespace gpukit
