// A history as CSV, as JUnit XML, and as the data of the HTML timeline.
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "driver/report/csv_row.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/history_places.hpp"
#include "driver/report/history_views.hpp"
#include "driver/report/junit_suite.hpp"

namespace gpukit {
namespace {

CsvRow change_row(const Change& change, const Track& track) {
  std::vector<std::string> also_changed;
  also_changed.reserve(change.place.also_changed.size());
  for (const auto& [field, before, after] : change.place.also_changed) {
    also_changed.push_back(fmt::format("{}: {} -> {}", field, before, after));
  }
  CsvRow row;
  row.text("id", change.id);
  row.text("kind", name_of(change.kind));
  row.real("ratio", change.ratio);
  row.real("before_s", change.before_s);
  row.real("after_s", change.after_s);
  row.text("holds", change.holds ? "true" : "false");
  row.text("fails_gate", change.fails_gate ? "true" : "false");
  row.text("commit", change.place.commit);
  row.text("previous_commit", change.place.previous_commit);
  row.text("subject", change.place.subject);
  row.text("date", change.place.date);
  row.text("file", change.place.file);
  row.text("previous_file", change.place.previous_file);
  row.text("last_file", change.last_file);
  row.text("also_changed", joined(also_changed, "; "));
  row.text("executable", track.executable);
  row.text("configuration", track.configuration);
  row.text("hardware", track.hardware);
  row.text("commits", joined(change.place.commits, " "));
  row.text("proven", change.proven ? "true" : "false");
  row.text("accepted", change.accepted ? "true" : "false");
  row.text("habitual", change.habitual ? "true" : "false");
  return row;
}

/// Each time as the change from the one before, in thousandths of its logarithm. That takes a
/// quarter of the room, which matters with a million of them.
void write_time_steps(JsonWriter& json, const std::vector<double>& times_s) {
  std::int64_t previous = 0;
  json.begin_array();
  for (const double time : times_s) {
    if (time > 0) {
      const std::int64_t level = std::llround(1000 * std::log(time));
      json.integer(level - std::exchange(previous, level));
    } else {
      json.null();
    }
  }
  json.end_array();
}

void write_track_data(JsonWriter& json, const Track& track) {
  json.begin_object();
  json.key("program").string(printable(program_label(track)));
  json.key("hardware").string(printable(track.hardware));
  json.key("runs").begin_array();
  for (const HistoryRun& run : track.runs) {
    json.begin_array();
    json.integer(run.position);
    json.string(printable(run.date.substr(0, 10)));
    json.string(printable(run.commit.empty() ? run.file : run.commit.substr(0, 12)));
    json.end_array();
  }
  json.end_array();
  json.key("cases").begin_array();
  for (const CaseHistory& series : track.cases) {
    json.begin_object();
    json.key("id").string(printable(series.id));
    json.key("first").integer(series.first_run);
    write_time_steps(json.key("steps"), series.times_s);
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace

std::string csv_text(const History& history) {
  std::string text = change_row({}, {}).header();
  for (const Change& change : history.changes) {
    text += change_row(change, history.tracks[change.track]).line();
  }
  return text;
}

std::string junit_xml(const History& history) {
  std::map<std::pair<int, std::string_view>, const Change*> failing;
  for (const Change& change : history.changes) {
    if (change.fails_gate) failing.try_emplace({change.track, change.id}, &change);
  }
  JunitSuite suite(describe(history, Detail::brief));
  std::set<std::string_view> lapsed;
  for (const Lapse& lapse : history.lapses) {
    if (!lapse.fails_gate) continue;
    lapsed.insert(lapse.id);
    suite.add("newest runs", lapse.kind == LapseKind::wrong ? Ending::failure : Ending::error,
              lapse_remark(lapse));
  }
  for (int i = 0; i < std::ssize(history.tracks); ++i) {
    const Track& track = history.tracks[i];
    std::string group = program_label(track);
    if (history.tracks.size() > 1) add_to_list(group, track.hardware);
    if (group.empty()) group = "history";
    for (const CaseHistory& series : track.cases) {
      if (!series.current) continue;
      const double seconds = series.times_s.empty() ? 0 : series.times_s.back();
      if (const auto found = failing.find({i, series.id}); found != failing.end()) {
        suite.add(group, found->second->proven ? Ending::failure : Ending::error,
                  change_failure(*found->second, history), seconds);
      } else if (!lapsed.contains(series.id)) {
        suite.add(group, series.detectable_change ? Ending::passed : Ending::skipped,
                  {"inconclusive", series.id, "too few runs to see a step"}, seconds);
      }
    }
  }
  return suite.finish();
}

void write_plot_data(JsonWriter& json, const History& history) {
  json.key("timeline").begin_object();
  json.key("tracks").begin_array();
  for (const Track& track : history.tracks) write_track_data(json, track);
  json.end_array();
  json.key("changes").begin_array();
  for (const Change& change : history.changes) {
    json.begin_object();
    json.key("id").string(printable(change.id));
    json.key("link").string(change_link(change, history));
    json.key("track").integer(change.track);
    json.key("first").integer(change.first_run);
    json.key("last").integer(change.last_run);
    json.key("ratio").real(change.ratio);
    json.key("before").real(change.before_s);
    json.key("after").real(change.after_s);
    json.key("text").string(shift_text(change.ratio));
    json.key("fails").boolean(change.fails_gate);
    json.key("state").string(state_text(change));
    json.key("place").string(printable(place_title(change.place)));
    json.key("likeliest").string(printable(likeliest_name(change)));
    json.key("suspects").string(printable(joined(change.place.commits, " ")));
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace gpukit
