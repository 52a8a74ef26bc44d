// Tells of a history: what changed at which commit, and how small a change could have been seen.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/history_places.hpp"
#include "driver/report/history_views.hpp"
#include "gpukit/core/median.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

// What a brief description lists, which also keeps its Markdown within bounds.
constexpr std::size_t most_brief_groups = 10;
constexpr std::size_t most_brief_changes = 8;
constexpr std::size_t most_brief_tracks = 20;
constexpr std::size_t most_label_bytes = 200;

using Changes = std::vector<const Change*>;

std::string kind_text(const Change& change) {
  if (change.kind == ChangeKind::step) return "step";
  return "creep over " + counted(std::max(0, change.last_run - change.first_run) + 1, "run");
}

Cell range_cell(const Place& place) {
  return {.text = range_name(place), .in_full = joined(place.commits, " ")};
}

/// Each is empty where all tracks agree in it.
struct TrackLabels {
  explicit TrackLabels(const History& history) {
    for (const Track& track : history.tracks) {
      programs.insert(program_label(track));
      kinds.insert(track.hardware);
    }
  }

  [[nodiscard]] Cell program(const Track& track) const {
    return {programs.size() > 1 ? clipped(program_label(track), most_label_bytes) : "",
            Tone::quiet};
  }

  [[nodiscard]] Cell hardware(const Track& track) const {
    const auto number = std::distance(kinds.begin(), kinds.find(track.hardware)) + 1;
    return {kinds.size() > 1 ? fmt::format("#{}", number) : "", Tone::quiet, {}, track.hardware};
  }

  std::set<std::string> programs;
  std::set<std::string> kinds;
};

Table changes_table(std::string title, const Changes& changes, const History& history,
                    const TrackLabels& labels, Detail detail) {
  Table table{std::move(title),
              {{"commit"},
               {"date"},
               {"case"},
               {"change", ColumnKind::number},
               {"before", ColumnKind::number, true},
               {"after", ColumnKind::number, true},
               {"kind"},
               {"now"},
               {"hardware"},
               {"program"}}};
  const bool is_full = detail == Detail::full;
  for (const Change* change : changes) {
    const Track& track = history.tracks[change->track];
    const Place& place = change->place;
    const Tone tone = tone_of(*change);
    table.rows.push_back({is_full ? range_cell(place) : Cell{},
                          {is_full ? day_of(place.date) : ""},
                          {.text = is_full ? change->id : clipped(change->id, most_label_bytes),
                           .link = change_link(*change, history)},
                          figure_cell(change->ratio, shift_text, tone),
                          figure_cell(change->before_s, duration_text),
                          figure_cell(change->after_s, duration_text),
                          {kind_text(*change)},
                          {state_text(*change), tone},
                          labels.hardware(track),
                          labels.program(track)});
  }
  return table;
}

/// What a page opens with: the slowdowns that fail the job or, if it passes, the newest that hold.
Table leading_table(Changes changes, const History& history) {
  const bool passes = history.exit_code == ExitCode::ok;
  std::erase_if(changes, [&](const Change* change) {
    return passes ? !change->holds || change->ratio <= 1 : !change->fails_gate;
  });
  if (passes) {
    std::ranges::stable_sort(changes, std::greater(), [&](const Change* change) {
      return std::pair(day_of(change->place.date),
                       change->place.date.empty() ? change->first_run : 0);
    });
    changes.resize(std::min(changes.size(), most_brief_changes));
  }
  Table table{passes ? "The newest slowdowns, which do not fail the job"
                     : "Slowdowns that fail the job"};
  table.leads = true;
  if (passes) {
    table.legend =
        "unsteady: the case often moves as much. holds: it is still slower, but that "
        "is no longer recent, or the case is a tiny part or is no longer run.";
  }
  for (const Change* change : changes) {
    const Track& track = history.tracks[change->track];
    add_row(table, {{"case", {.text = change->id, .link = change_link(*change, history)}},
                    {"change", figure_cell(change->ratio, shift_text, tone_of(*change)),
                     ColumnKind::number},
                    {"now", {state_text(*change), tone_of(*change)}},
                    {"made in", range_cell(change->place)},
                    {"likeliest", {likeliest_name(*change)}},
                    {"hardware", {track.hardware}},
                    {"program", {program_label(track), Tone::quiet}}});
  }
  return table;
}

/// A table for each of the largest groups. Those that fail the job are never the ones left out.
void add_brief_groups(Description& description, const std::vector<Changes>& groups,
                      const History& history, const TrackLabels& labels) {
  const auto fails = [](const Changes& changes) {
    return std::ranges::any_of(changes, &Change::fails_gate);
  };
  const std::size_t failing = std::ranges::count_if(groups, fails);
  std::size_t room_for_others = most_brief_groups - std::min(most_brief_groups, failing);
  std::size_t shown = 0;
  for (std::size_t i = 0; i < groups.size() && shown < most_brief_groups; ++i) {
    Changes changes = groups[i];
    if (changes.empty() || (!fails(changes) && room_for_others == 0)) continue;
    room_for_others -= fails(changes) ? 0 : 1;
    changes.resize(std::min(changes.size(), most_brief_changes));
    Table table = changes_table(clipped(place_title(history.groups[i]), most_label_bytes), changes,
                                history, labels, Detail::brief);
    table.has_heading = true;
    if (const std::size_t more = groups[i].size() - changes.size(); more > 0) {
      table.legend = "... and " + counted(more, "smaller change") + ".\n";
    }
    table.legend +=
        place_text(history.groups[i], changes.front()->ratio > 1, changes.front()->kind);
    add_table(description, std::move(table));
    ++shown;
  }
  if (shown < groups.size()) {
    add_fact(description, "listed",
             fmt::format("{} of {} with changes; the JSON and its HTML rendering hold all", shown,
                         counted(groups.size(), "commit")));
  }
}

/// One for a commit, which may have slowed hundreds of cases.
void add_group_failure(Description& description, Changes changes, const History& history) {
  std::erase_if(changes, [](const Change* change) { return !change->fails_gate; });
  if (changes.empty()) return;
  const Change& worst = *changes.front();
  const std::string others =
      changes.size() > 1 ? ", and less in " + counted(changes.size() - 1, "other") : "";
  std::vector<std::string> kinds;
  for (const Change* change : changes) add_once(kinds, history.tracks[change->track].hardware);
  std::erase(kinds, "");
  const std::string where = kinds.empty() ? "" : "\nOn: " + joined(kinds, "; ");
  description.failures.push_back(
      {worst.proven ? "slower" : "inconclusive", place_title(worst.place),
       fmt::format("{} in {} ({}){}.{}\n{}\n{}", shift_text(worst.ratio), worst.id,
                   kind_text(worst), others, where, place_text(worst.place, true, worst.kind),
                   advice_text(worst))});
}

Table commits_table(const std::vector<Changes>& groups, const History& history) {
  Table table{"Commits with changes",
              {{"made in"},
               {"last without"},
               {"date"},
               {"largest", ColumnKind::number},
               {"changes", ColumnKind::number},
               {"failing", ColumnKind::number},
               {"subject"},
               {"also changed"}}};
  const auto failing = [](const Changes& changes) {
    return std::ranges::count_if(changes, &Change::fails_gate);
  };
  for (const Changes* group :
       sorted_by(groups, [&](const Changes& own) { return failing(own) == 0; })) {
    if (group->empty()) continue;
    const Change& largest = *group->front();
    const Place& place = history.groups[largest.group];
    Cell range = range_cell(place);
    range.link = change_link(largest, history);
    table.rows.push_back({std::move(range),
                          {run_name(place.previous_file, place.previous_commit)},
                          {day_of(place.date)},
                          figure_cell(largest.ratio, shift_text, tone_of(largest)),
                          count_cell(group->size()),
                          count_cell(failing(*group), Tone::bad),
                          {place_subject(place)},
                          {also_changed_text(place), Tone::warn}});
  }
  return table;
}

constexpr const char* sees_legend =
    "sees: the smallest step that would be found four times in five, in the middle of up to 60 "
    "runs. noise: from run to run, without what the cases of a run share.";

Cell sees_cell(std::optional<double> change) {
  return change ? figure_cell(change, percent_text) : Cell{"too few runs", Tone::warn};
}

Table tracks_table(const History& history, const TrackLabels& labels) {
  Table table{"What could have been seen",
              {{"program"},
               {"hardware"},
               {"runs", ColumnKind::number},
               {"cases", ColumnKind::number},
               {"noise", ColumnKind::number},
               {"sees", ColumnKind::number},
               {"at worst", ColumnKind::number}}};
  table.has_heading = true;
  table.legend = std::string("For the median case of the recent runs. ") + sees_legend;
  for (const Track& track : history.tracks) {
    std::vector<double> noises;
    std::vector<double> steps;
    for (const CaseHistory& series : track.cases) {
      if (!series.current) continue;
      noises.push_back(series.noise);
      if (series.detectable_change) steps.push_back(*series.detectable_change);
    }
    if (noises.empty() || table.rows.size() == most_brief_tracks) continue;
    table.rows.push_back({labels.program(track), labels.hardware(track),
                          count_cell(track.runs.size()), count_cell(noises.size()),
                          steps.empty() ? Cell{} : figure_cell(median(noises), percent_text),
                          sees_cell(steps.empty() ? std::nullopt : std::optional(median(steps))),
                          steps.size() < 2 ? Cell{} : sees_cell(std::ranges::max(steps))});
  }
  return table;
}

Table series_table(const History& history, const TrackLabels& labels) {
  Table table{"What each series could have shown",
              {{"case"},
               {"runs", ColumnKind::number},
               {"noise", ColumnKind::number},
               {"sees", ColumnKind::number},
               {"hardware"},
               {"program"}}};
  table.legend = sees_legend;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& series : track.cases) {
      table.rows.push_back(
          {{series.id},
           count_cell(std::max(0, series.runs)),
           series.detectable_change ? figure_cell(series.noise, percent_text) : Cell{},
           sees_cell(series.detectable_change),
           labels.hardware(track),
           labels.program(track)});
    }
  }
  return table;
}

Table unsteady_table(const History& history, const TrackLabels& labels, Detail detail) {
  std::multimap<double, std::pair<const Track*, const CaseHistory*>, std::greater<>> unsteady;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& series : track.cases) {
      if (series.current && series.habit)
        unsteady.emplace(*series.habit, std::pair(&track, &series));
    }
  }
  Table table{"Unsteady cases",
              {{"case"}, {"habit", ColumnKind::number}, {"hardware"}, {"program"}}};
  table.has_heading = true;
  table.legend =
      "These have wandered between levels, and fail the job only for a step beyond their habit.";
  for (const auto& [habit, where] : unsteady) {
    if (detail == Detail::brief && table.rows.size() == most_brief_changes) {
      table.legend += fmt::format(" Not listed: {} more.", unsteady.size() - table.rows.size());
      break;
    }
    table.rows.push_back({{clipped(where.second->id, most_label_bytes)},
                          figure_cell(habit, percent_text),
                          labels.hardware(*where.first),
                          labels.program(*where.first)});
  }
  return table;
}

void add_history_facts(Description& description, const History& history,
                       const TrackLabels& labels) {
  std::size_t runs = 0;
  std::size_t series = 0;
  std::set<std::string> days;
  for (const Track& track : history.tracks) {
    runs += track.runs.size();
    series += track.cases.size();
    if (track.runs.empty() || track.runs.front().date.empty()) continue;
    days.insert({day_of(track.runs.front().date), day_of(track.runs.back().date)});
  }
  const std::string order = days.empty()
                                ? "in the order of their files"
                                : fmt::format("from {} to {}", *days.begin(), *days.rbegin());
  add_fact(description, "runs",
           fmt::format("{} {}, in {} series", counted(runs, "run"), order, series));
  if (labels.programs.size() == 1) add_fact(description, "program", *labels.programs.begin());
  int number = 0;
  for (const std::string& kind : labels.kinds) {
    const bool is_alone = labels.kinds.size() == 1;
    add_fact(description, is_alone ? "hardware" : fmt::format("hardware #{}", ++number),
             kind.empty() && !is_alone ? "unknown" : kind);
  }
}

}  // namespace

std::string program_label(const Track& track) {
  std::string label = track.executable;
  add_to_list(label, track.configuration);
  return label;
}

std::string shift_text(double ratio) {
  return ratio >= 2 ? three_digits(ratio) + 'x' : change_text(ratio);
}

std::string change_link(const Change& change, const History& history) {
  return fmt::format("change-{}", &change - history.changes.data());
}

const char* state_text(const Change& change) {
  if (change.fails_gate) return change.proven ? "fails" : "fails, unproven";
  if (!change.holds) return "undone";
  return change.accepted ? "accepted" : change.habitual ? "unsteady" : "holds";
}

Tone tone_of(const Change& change) {
  if (change.fails_gate) return Tone::bad;
  if (!change.holds) return Tone::quiet;
  return change.ratio > 1 ? Tone::warn : Tone::good;
}

Remark change_failure(const Change& change, const History& history) {
  const Track& track = history.tracks[change.track];
  std::string where = program_label(track);
  add_to_list(where, track.hardware);
  return {change.proven ? "slower" : "inconclusive", change.id,
          fmt::format("{} in time, as {}{} at {}\n{}{}", shift_text(change.ratio),
                      change.kind == ChangeKind::step ? "a " : "", kind_text(change),
                      place_title(change.place), where.empty() ? "" : "On: " + where + '\n',
                      place_text(change.place, true, change.kind))};
}

Remark lapse_remark(const Lapse& lapse) {
  const std::string run = run_text(lapse.file, lapse.commit);
  if (lapse.id.empty()) return {std::string(name_of(lapse.kind)), run, lapse.message};
  return {std::string(name_of(lapse.kind)), lapse.id, fmt::format("In {}: {}", run, lapse.message)};
}

Description describe(const History& history, Detail detail) {
  Description description{"gpukit-bench history", history.exit_code, history.summary};
  const TrackLabels labels(history);
  add_history_facts(description, history, labels);
  for (const auto& [code, message] : history.warnings) {
    description.warnings.push_back({code, "", message});
  }
  for (const Lapse& lapse : history.lapses) {
    (lapse.fails_gate ? description.failures : description.warnings).push_back(lapse_remark(lapse));
  }
  Changes all;
  std::vector<Changes> groups(history.groups.size());
  for (const Change& change : history.changes) {
    all.push_back(&change);
    groups[change.group].push_back(&change);
  }
  const std::size_t lapses = description.failures.size();
  for (const Changes& changes : groups) add_group_failure(description, changes, history);
  const std::size_t slowdowns = std::ranges::count_if(all, &Change::fails_gate);
  if (slowdowns + lapses > description.failures.size()) {
    description.failures_title = counted(slowdowns, "slowdown") + ", grouped by commit";
    if (lapses > 0) description.failures_title += ", and " + counted(lapses, "other failure");
  }
  if (detail == Detail::brief) {
    add_brief_groups(description, groups, history, labels);
    add_table(description, unsteady_table(history, labels, detail));
    add_table(description, tracks_table(history, labels));
  } else {
    std::ranges::stable_partition(all, &Change::fails_gate);
    add_table(description, leading_table(all, history));
    add_table(description, commits_table(groups, history));
    add_table(description, changes_table("Changes", all, history, labels, detail));
    add_table(description, unsteady_table(history, labels, detail));
    add_table(description, series_table(history, labels));
  }
  return description;
}

}  // namespace gpukit
