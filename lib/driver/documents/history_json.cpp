// The JSON of a history.
#include "driver/documents/documents.hpp"
#include "driver/documents/report_json.hpp"
#include "driver/documents/verdict_fields.hpp"

namespace gpukit {

void describe(const auto& field, Is<HistoryRun> auto& run) {
  field.required("file", run.file);
  field("date", run.date);
  field("commit", run.commit);
  field("position", run.position);
}

void describe(const auto& field, Is<CaseHistory> auto& series) {
  field.required("id", series.id);
  field("revision", series.revision);
  field("runs", series.runs);
  field("noise", series.noise);
  field("detectable_change", series.detectable_change);
  field("habit", series.habit);
  field("current", series.current);
  field("first_run", series.first_run);
  field("times_s", series.times_s);
}

void describe(const auto& field, Is<Track> auto& track) {
  field("executable", track.executable);
  field("configuration", track.configuration);
  field("hardware", track.hardware);
  field("runs", track.runs);
  field("cases", track.cases);
}

void describe(const auto& field, Is<Place> auto& place) {
  field("file", place.file);
  field("previous_file", place.previous_file);
  field("commit", place.commit);
  field("previous_commit", place.previous_commit);
  field("subject", place.subject);
  field("date", place.date);
  field("also_changed", place.also_changed);
  field("files", place.files);
  field("commits", place.commits);
}

void describe(const auto& field, Is<Lapse> auto& lapse) {
  field.required("kind", lapse.kind);
  field("id", lapse.id);
  field("file", lapse.file);
  field("commit", lapse.commit);
  field("message", lapse.message);
  field("fails_gate", lapse.fails_gate);
}

void describe(const auto& field, Is<Change> auto& change) {
  field.required("id", change.id);
  field.required("kind", change.kind);
  field.required("ratio", change.ratio);
  field("before_s", change.before_s);
  field("after_s", change.after_s);
  describe(field, change.place);
  field("last_file", change.last_file);
  field("holds", change.holds);
  field("proven", change.proven);
  field("accepted", change.accepted);
  field("habitual", change.habitual);
  field("fails_gate", change.fails_gate);
  field("track", change.track);
  field("first_run", change.first_run);
  field("last_run", change.last_run);
  field("group", change.group);
}

void describe(const auto& field, Is<History> auto& history) {
  field.required("verdict", history.verdict);
  field.required("exit_code", history.exit_code);
  field("summary", history.summary);
  field("recent", history.recent);
  field("warnings", history.warnings);
  field("lapses", history.lapses);
  field("groups", history.groups);
  field.required("changes", history.changes);
  field("tracks", history.tracks);
}

/// The renderers follow these indices, and take logarithms of these figures.
void settle(History& history, const JsonValue& json) {
  const auto is_within = [](int index, const auto& list) {
    return index >= 0 && index < std::ssize(list);
  };
  for (const Change& change : history.changes) {
    if (change.ratio <= 0 || !is_within(change.group, history.groups) ||
        !is_within(change.track, history.tracks) ||
        !is_within(change.first_run, history.tracks[change.track].runs) ||
        !is_within(change.last_run, history.tracks[change.track].runs)) {
      json.fail("the change in " + in_quotes(change.id) +
                " needs a ratio above 0, and a group, track and runs that the file holds");
    }
  }
  for (const Track& track : history.tracks) {
    for (const CaseHistory& series : track.cases) {
      if (series.first_run < 0 || series.first_run + series.times_s.size() > track.runs.size()) {
        json.fail(in_quotes(series.id) + " has times for runs that its track lacks");
      }
    }
  }
}

std::string to_json(const History& history) {
  return versioned_json(history, history_schema_version);
}

History history_from_json(const JsonValue& json) {
  return from_versioned_json<History>(json, history_schema_version);
}

}  // namespace gpukit
