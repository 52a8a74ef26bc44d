// The changes that `history` found in a series of runs, with the times that show them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

inline constexpr int history_schema_version = 1;

struct HistoryRun {
  std::string file;
  std::string date;  ///< The one that it is ordered by.
  std::string commit;
  int position = 0;  ///< Among the runs of all tracks.
};

struct CaseHistory {
  std::string id;
  int revision = 1;
  int runs = 0;
  double noise = 0;                         ///< From run to run, as a fraction.
  std::optional<double> detectable_change;  ///< Absent if the runs are too few for any step.
  std::optional<double> habit;              ///< The usual size of its moves, if it is unsteady.
  bool current = true;                      ///< It is among the recent runs.
  int first_run = 0;                        ///< Of its track, where `times_s` starts.
  std::vector<double> times_s;              ///< 0 for a run that did not time it.
};

/// Runs whose times can be compared.
struct Track {
  std::string executable;
  std::string configuration;
  std::string hardware;
  std::vector<HistoryRun> runs;
  std::vector<CaseHistory> cases;
};

/// Among which runs something happened.
struct Place {
  std::string file;           ///< The run that is likeliest to be the first with it.
  std::string previous_file;  ///< The last that is surely without it.
  std::string commit;
  std::string previous_commit;
  std::string subject;
  std::string date;
  std::vector<EnvironmentDifference> also_changed = {};
  std::vector<std::string> files = {};  ///< Every run that may be the first with it, oldest first.
  std::vector<std::string> commits = {};  ///< Those of them that may have made it.
};

enum class ChangeKind { step, creep };
constexpr auto enum_names(ChangeKind) { return names("step", "creep"); }

struct Change {
  std::string id;
  ChangeKind kind = ChangeKind::step;
  double ratio = 1;  ///< After over before.
  double before_s = 0;
  double after_s = 0;
  Place place;
  std::string last_file;  ///< The first run that shows all of it.
  bool holds = true;
  bool proven = true;  ///< If not, it is only too large to be put down to noise.
  bool accepted = false;
  bool habitual = false;  ///< It would fail the job, were it not like the case's usual moves.
  bool fails_gate = false;
  int track = 0;
  int first_run = 0;  ///< The track's first runs that show it, and that show all of it.
  int last_run = 0;
  int group = 0;
};

/// Gravest first.
enum class LapseKind { wrong, failed, incomplete, unplaced, missing, unchecked, unlike };
constexpr auto enum_names(LapseKind) {
  return names("wrong", "failed", "incomplete", "unplaced", "missing", "unchecked", "unlike");
}

/// Something that is the matter with the newest runs, other than their times.
struct Lapse {
  LapseKind kind = LapseKind::failed;
  std::string id;  ///< Empty if it is about a whole run.
  std::string file;
  std::string commit;
  std::string message;
  bool fails_gate = false;
};

struct History {
  Verdict verdict = Verdict::inconclusive;
  ExitCode exit_code = ExitCode::ok;
  std::string summary;
  int recent = 0;
  std::vector<Warning> warnings;
  std::vector<Lapse> lapses;
  std::vector<Place> groups;    ///< One for each commit with changes, the largest change first.
  std::vector<Change> changes;  ///< By group, and the largest first.
  std::vector<Track> tracks;
};

}  // namespace gpukit
