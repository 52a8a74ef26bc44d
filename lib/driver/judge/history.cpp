// The judgement of `history`: the changes in a series of runs, and whether they fail the job.
#include "driver/judge/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/documents/folders.hpp"
#include "driver/judge/change_groups.hpp"
#include "driver/judge/in_parallel.hpp"
#include "driver/judge/lapses.hpp"
#include "driver/judge/program_changes.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// Whether undated runs stand in the order of names that are hashes, which is no order at all.
bool is_sorted_by_hash(const Runs& runs) {
  if (runs.size() < least_history_runs || !runs.back()->date.empty()) return false;
  std::size_t hashes = 0;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (!is_before_by_name(runs[i - 1]->stored->file, runs[i]->stored->file)) return false;
    hashes += differ_in_hash(runs[i - 1]->stored->file, runs[i]->stored->file) ? 1 : 0;
  }
  return 2 * hashes >= runs.size();
}

/// Runs that have no place in the order. Only its name can tell that a file was a new run.
void add_unplaced(const std::vector<PlacedRun>& runs, const std::vector<Program>& programs,
                  const std::vector<std::string>& left_out, History& history) {
  const auto files = mapped(runs, [](const PlacedRun& run) { return run.stored->file; });
  for (const std::string& file : files_after(files, left_out)) {
    history.lapses.push_back({LapseKind::unplaced, "", file, "",
                              "It is newer than every run, and was left out, as a warning "
                              "explains. Mend it, or take it away."});
  }
  for (const Program& program : programs) {
    if (!is_sorted_by_hash(program.runs)) continue;
    history.lapses.push_back({LapseKind::unplaced, "", program.runs.back()->stored->file, "",
                              "It and its like are in the order of the hashes in their names. Give "
                              "them dates or numbers, or list them in order with --order given."});
  }
}

void add_changes(const Archive& archive, const std::vector<Program>& programs,
                 const std::vector<Presence>& presence, const HistoryRules& rules,
                 History& history) {
  std::size_t all_series = 0;
  for (const Program& program : programs) {
    for (const TrackSeries& track : program.tracks) {
      all_series += std::ranges::count_if(track.series, [](const Series& series) {
        return series.runs.size() >= least_history_runs;
      });
    }
  }
  const StepSearch search(all_series);
  std::vector<ProgramChanges> found(programs.size());
  for_each_in_parallel(programs.size(), [&](std::size_t i) {
    found[i] =
        changes_of_program(archive, programs[i], presence[i] == Presence::retired, rules, search);
  });
  for (ProgramChanges& one : found) {
    for (Change& change : one.changes) change.track += static_cast<int>(history.tracks.size());
    std::ranges::move(one.tracks, std::back_inserter(history.tracks));
    std::ranges::move(one.changes, std::back_inserter(history.changes));
    std::ranges::move(one.warnings, std::back_inserter(history.warnings));
  }
  group_changes(history);
}

/// Sets `fails_gate`, and tells of the flag that would excuse it.
Grade grade_lapse(Lapse& lapse, const HistoryRules& rules) {
  const auto [flag, is_given] =
      lapse.kind == LapseKind::missing     ? std::pair("missing", rules.excuses.missing)
      : lapse.kind == LapseKind::unchecked ? std::pair("unchecked", rules.excuses.unchecked)
      : lapse.kind == LapseKind::unlike    ? std::pair("unlike", rules.excuses.unlike)
                                           : std::pair<const char*, bool>();
  if (is_given || rules.accepts(lapse.commit, lapse.file)) return Grade::excused;
  lapse.fails_gate = true;
  if (flag != nullptr) {
    lapse.message += fmt::format(" If that is meant, give --accept {} or --allow-{}.",
                                 lapse.commit.empty() ? lapse.file : lapse.commit, flag);
  }
  return lapse.kind == LapseKind::wrong ? Grade::wrong : Grade::unjudged;
}

std::string number_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string history_summary(const History& history, bool judged_any) {
  const std::string recently = "in the last " + number_of(history.recent, "run");
  std::vector<std::string> parts;
  for (const LapseKind kind : all_values<LapseKind>()) {
    const auto count = std::ranges::count_if(
        history.lapses, [&](const Lapse& lapse) { return lapse.kind == kind && lapse.fails_gate; });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(kind)));
  }
  if (!parts.empty()) parts = {"In the newest runs: " + joined(parts)};
  std::size_t proven = 0;
  std::size_t unproven = 0;
  for (const Change& change : history.changes) {
    if (change.fails_gate) ++(change.proven ? proven : unproven);
  }
  if (proven > 0) parts.push_back(number_of(proven, "lasting slowdown") + ' ' + recently);
  if (unproven > 0) parts.push_back(number_of(unproven, "large slowdown") + " not yet proven");
  if (!judged_any) {
    parts = {fmt::format("Too few runs to see a step: it takes {} that can be compared",
                         least_history_runs)};
  }
  if (parts.empty()) parts.push_back("No lasting slowdown " + recently);
  if (const std::size_t others = history.changes.size() - proven - unproven; others > 0) {
    parts.push_back(number_of(others, "other change"));
  }

  std::size_t current = 0;
  std::size_t unjudged = 0;
  std::size_t unsteady = 0;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& entry : track.cases) {
      if (!entry.current) continue;
      ++current;
      unjudged += entry.detectable_change ? 0 : 1;
      unsteady += entry.habit ? 1 : 0;
    }
  }
  if (unsteady > 0) parts.push_back(fmt::format("{} series unsteady", unsteady));
  if (judged_any && unjudged > 0) {
    parts.push_back(fmt::format("too few runs for {} of {} current series", unjudged, current));
  }
  return joined(parts, "; ") + '.';
}

void conclude_history(History& history, const HistoryRules& rules) {
  Findings findings;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& entry : track.cases) {
      if (entry.current && entry.detectable_change) findings.add(Grade::sound);
    }
  }
  for (Lapse& lapse : history.lapses) findings.add(grade_lapse(lapse, rules));
  bool is_slower = false;
  for (const Change& change : history.changes) {
    if (!change.fails_gate) continue;
    findings.add(change.proven ? Grade::slower : Grade::suspect);
    is_slower = is_slower || change.proven;
  }
  history.exit_code = findings.exit_code();
  history.verdict = history.exit_code == ExitCode::ok      ? Verdict::same
                    : history.exit_code == ExitCode::wrong ? Verdict::failed
                    : is_slower                            ? Verdict::slower
                                                           : Verdict::inconclusive;
  history.summary = history_summary(history, findings.judged_any());
}

}  // namespace

bool names_commit(const std::string& word, const std::string& commit) {
  constexpr std::size_t short_hash = 7;  // Git's.
  const bool is_hash = word.size() >= short_hash &&
                       commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return !word.empty() && (is_hash ? commit.starts_with(word) : commit == word);
}

bool HistoryRules::accepts(const std::string& commit, const std::string& file) const {
  return std::ranges::any_of(accepted, [&](const std::string& word) {
    return word == file || names_commit(word, commit);
  });
}

History judge_history(const Archive& archive, const HistoryRules& rules, Reading reading) {
  History history;
  history.recent = rules.recent;
  history.warnings = std::move(reading.warnings);
  const std::vector<PlacedRun> runs =
      ordered_runs(archive, rules.order, history.warnings, reading.left_out);
  const std::vector<Program> programs = programs_of(archive, runs);
  const std::vector<Presence> presence = presence_of(programs, rules.recent);
  add_changes(archive, programs, presence, rules, history);
  warn_of_reordering(programs, history.warnings);
  history.lapses = find_lapses(archive, programs, presence, rules.recent);
  add_unplaced(runs, programs, reading.left_out, history);
  std::ranges::stable_sort(history.lapses, {}, &Lapse::kind);
  conclude_history(history, rules);
  return history;
}

}  // namespace gpukit
