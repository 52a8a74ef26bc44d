// Tells of a fleet: its kinds of hardware, its members, and what is the matter with which.
#include <map>
#include <utility>

#include "gpukit/report/account.hpp"
#include "gpukit/report/figures.hpp"

namespace gpukit {
namespace {

/// A brief account of more members than this lists only those with findings.
constexpr std::size_t most_member_rows = 64;

Table hardware_table(const Fleet& fleet) {
  Table table{"Like hardware",
              {{"hardware"},
               {"members", ColumnKind::number},
               {"cases", ColumnKind::number},
               {"judged", ColumnKind::number},
               {"sees", ColumnKind::number}}};
  for (const HardwareGroup& group : fleet.groups) {
    table.rows.push_back({{group.hardware},
                          count_cell(group.members),
                          count_cell(group.cases),
                          {std::to_string(group.judged_cases), Tone::plain, group.judged_cases},
                          figure_cell(group.detectable_change, percent_text)});
    if (!group.detectable_change) continue;
    table.legend = "sees: the slowdown that a member must pass to be named, in the median case.";
  }
  return table;
}

Table member_table(const Fleet& fleet, Detail detail) {
  Table table{"Members",
              {{"member"},
               {"status"},
               {"cases", ColumnKind::number},
               {"vs peers", ColumnKind::number},
               {"report", ColumnKind::text, true}}};
  const bool hide_healthy = detail == Detail::brief && fleet.members.size() > most_member_rows;
  for (const bool healthy : {false, true}) {
    for (const FleetMember& member : fleet.members) {
      if (member.findings.empty() != healthy || (healthy && hide_healthy)) continue;
      table.rows.push_back({{member.name},
                            {status_text(member), tone_of(member)},
                            count_cell(member.cases),
                            figure_cell(member.relative_time, change_text),
                            {member.file, Tone::quiet}});
    }
  }
  table.legend = "vs peers: its time against the median of like hardware, in its median case.";
  if (hide_healthy) table.legend += " Members with no finding are not listed.";
  return table;
}

}  // namespace

std::string status_text(const FleetMember& member) {
  std::string text;
  for (const Problem problem : all_values<Problem>()) {
    if (member.has(problem)) add_to_list(text, std::string(name_of(problem)));
  }
  return text.empty() ? "ok" : text;
}

Tone tone_of(const FleetMember& member) {
  if (member.findings.empty()) return Tone::good;
  return exit_code_of(member.findings) == ExitCode::ok ? Tone::warn : Tone::bad;
}

Account describe(const Fleet& fleet, Detail detail) {
  Account account{"gpukit-bench fleet", fleet.exit_code, fleet.summary};
  add_table(account, hardware_table(fleet));
  add_table(account, member_table(fleet, detail));
  for (const std::string& note : fleet.notes) account.warnings.push_back({"note", "", note});

  // Every member's first finding comes before any one's second, so that a short list names all.
  std::multimap<std::pair<std::size_t, Problem>, Remark> by_turn;
  const auto add = [&](const Finding& finding, std::string subject, std::size_t turn) {
    add_to_list(subject, finding.case_id);
    const Remark remark{std::string(name_of(finding.problem)), subject, finding.message,
                        finding.reproduce};
    if (exit_code_of(finding.problem) == ExitCode::ok) return account.warnings.push_back(remark);
    by_turn.emplace(std::pair(turn, finding.problem), remark);
  };
  for (const Finding& finding : fleet.findings) add(finding, "", 0);
  for (const FleetMember& member : fleet.members) {
    for (std::size_t i = 0; i < member.findings.size(); ++i)
      add(member.findings[i], member.name, i);
    if (member.findings_left_out == 0) continue;
    account.warnings.push_back({"note", member.name,
                                "Not listed: " + counted(member.findings_left_out, "more finding") +
                                    " of the same kinds."});
  }
  for (const auto& turn : by_turn) account.failures.push_back(turn.second);
  return account;
}

}  // namespace gpukit
