// Tells of a fleet: its kinds of hardware, its members, and what is the matter with which.
#include <algorithm>
#include <tuple>

#include "driver/judge/fleet.hpp"
#include "driver/report/description.hpp"
#include "driver/report/figures.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// A brief description of more members than this lists only those with findings.
constexpr std::size_t most_member_rows = 64;

/// Its problems, as in `wrong, slow`, or else its `clear_status`.
std::string status_text(const FleetMember& member) {
  std::string text;
  for (const Problem problem : all_values<Problem>()) {
    if (member.has(problem)) add_to_list(text, std::string(name_of(problem)));
  }
  return text.empty() ? clear_status(member) : text;
}

/// Those with findings first, gravest on top; then by rank.
std::vector<const FleetMember*> members_in_order(const Fleet& fleet) {
  return sorted_by(fleet.members, [](const FleetMember& member) {
    const bool healthy = member.findings.empty();
    return std::tuple(healthy, healthy ? Problem{} : member.findings[0].problem, member.rank);
  });
}

Table hardware_table(const Fleet& fleet) {
  using enum ColumnKind;
  Table table{"Like hardware"};
  for (const HardwareGroup& group : fleet.groups) {
    add_row(
        table,
        {{"hardware", {group.hardware}},
         {"members", count_cell(group.members), number},
         {"cases", count_cell(group.cases), number},
         {"judged", {std::to_string(group.judged_cases), Tone::plain, group.judged_cases}, number},
         {"sees", figure_cell(group.detectable_change, percent_text), number}});
    if (!group.detectable_change) continue;
    table.legend = "sees: the slowdown that a member must pass to be named, in the median case.";
  }
  return table;
}

Table member_table(const Fleet& fleet, Detail detail) {
  using enum ColumnKind;
  Table table{"Members"};
  const bool hide_healthy = detail == Detail::brief && fleet.members.size() > most_member_rows;
  for (const FleetMember* member : members_in_order(fleet)) {
    if (hide_healthy && member->findings.empty()) break;
    add_row(table, {{"member", {member->name}},
                    {"status", {status_text(*member), tone_of(*member)}},
                    {"cases", count_cell(member->cases), number},
                    {"unchecked", count_cell(member->unchecked_cases, Tone::warn), number},
                    {"vs peers", figure_cell(member->relative_time, change_text), number},
                    {"report", {member->file, Tone::quiet}, text, true}});
  }
  table.legend = "vs peers: its time against the median of like hardware, in its median case.";
  if (hide_healthy) table.legend += " Members with no finding are not listed.";
  return table;
}

}  // namespace

std::string clear_status(const FleetMember& member) {
  return member.unchecked_cases > 0 ? "unchecked" : member.judged ? "ok" : "not_compared";
}

Tone tone_of(const FleetMember& member) {
  if (member.findings.empty()) return clear_status(member) == "ok" ? Tone::good : Tone::warn;
  return exit_code_of(member.findings) == ExitCode::ok ? Tone::warn : Tone::bad;
}

Remark member_remark(const FleetMember& member) {
  Remark remark{status_text(member), member.name, ""};
  for (const Finding& finding : member.findings) {
    if (!remark.detail.empty()) remark.detail += '\n';
    remark.detail += (finding.case_id.empty() ? "" : finding.case_id + ": ") + finding.message;
    if (remark.command.empty()) remark.command = finding.reproduce;
  }
  if (member.findings_left_out > 0) {
    remark.detail += "\n... and " + counted(member.findings_left_out, "more such finding") + '.';
  }
  return remark;
}

Remark fleet_failure(const Finding& finding) {
  return {std::string(name_of(finding.problem)), "whole fleet", finding.message};
}

Description describe(const Fleet& fleet, Detail detail) {
  Description description{"gpukit-bench fleet", fleet.exit_code, fleet.summary};
  description.has_unchecked = std::ranges::any_of(fleet.members, &FleetMember::unchecked_cases);
  description.caveats = fleet.caveats;
  add_table(description, hardware_table(fleet));
  add_table(description, member_table(fleet, detail));
  for (const std::string& note : fleet.notes) description.warnings.push_back({"note", "", note});
  for (const Finding& finding : fleet.findings)
    description.failures.push_back(fleet_failure(finding));
  for (const FleetMember* member : members_in_order(fleet)) {
    if (member->findings.empty()) break;
    const bool fails = exit_code_of(member->findings) != ExitCode::ok;
    (fails ? description.failures : description.warnings).push_back(member_remark(*member));
  }
  return description;
}

}  // namespace gpukit
