// The judgement of `history`: the changes in a series of runs, and whether they fail the job.
#include "driver/judge/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "driver/documents/dates.hpp"
#include "driver/documents/folders.hpp"
#include "driver/judge/change_groups.hpp"
#include "driver/judge/in_parallel.hpp"
#include "driver/judge/program_levels.hpp"
#include "driver/judge/verdict.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {
namespace {

/// What a case could have shown is told for a step in the middle of this many runs, at most.
constexpr std::size_t max_telling_runs = 60;

/// Five digits, which halves the file.
double short_time(double log_seconds) {
  double scale = 1;
  const double seconds = std::exp(log_seconds);
  while (seconds * scale < 1e4) scale *= 10;
  return std::round(seconds * scale) / scale;
}

/// However often a program ran, a pause this long does not retire it.
constexpr double pause_seconds = 7 * 24 * 3600;

std::span<const PlacedRun* const> last_runs(const Program& program, std::size_t count) {
  return std::span(program.runs).last(std::min(count, program.runs.size()));
}

/// For each program, the position from which its runs are recent. A retired one has none: another
/// has run `recent` times since, and it has been away for longer than its own recent runs took.
std::vector<int> first_recent_positions(const std::vector<Program>& programs, std::size_t recent) {
  const auto moment = [](const PlacedRun* run) { return seconds_of_date(run->date).value_or(0); };
  double now = 0;
  int overtaken = 0;
  for (const Program& program : programs) {
    if (program.runs.back()->date.empty()) continue;
    now = std::max(now, moment(program.runs.back()));
    const auto runs = last_runs(program, recent);
    if (runs.size() == recent) overtaken = std::max(overtaken, runs.front()->position);
  }
  std::vector<int> positions;
  positions.reserve(programs.size());
  for (const Program& program : programs) {
    const auto runs = last_runs(program, recent);
    const double last = moment(runs.back());
    const bool is_retired = runs.back()->position < overtaken &&
                            now - last > std::max(pause_seconds, last - moment(runs.front()));
    positions.push_back(is_retired ? INT_MAX : runs.front()->position);
  }
  return positions;
}

/// Whether undated runs stand in the order of names that are hashes, which is no order at all.
bool is_sorted_by_hash(const Runs& runs) {
  if (runs.size() < 2 * min_level_runs || !runs.back()->date.empty()) return false;
  std::size_t hashes = 0;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (!is_before_by_name(runs[i - 1]->stored->file, runs[i]->stored->file)) return false;
    hashes += differ_in_hash(runs[i - 1]->stored->file, runs[i]->stored->file) ? 1 : 0;
  }
  return 2 * hashes >= runs.size();
}

class HistoryJudge {
 public:
  HistoryJudge(const Archive& archive, const HistoryRules& rules, History& history)
      : archive_(archive), rules_(rules), history_(history) {}

  void judge(const std::vector<Program>& programs) {
    first_recent_ = first_recent_positions(programs, rules_.recent);
    for (const Program& program : programs) {
      for (const TrackSeries& track : program.tracks) {
        all_series_ += std::ranges::count_if(track.series, [](const Series& series) {
          return series.runs.size() >= 2 * min_level_runs;
        });
      }
    }
    std::vector<std::vector<std::vector<Levels>>> levels(programs.size());
    for_each_in_parallel(programs.size(),
                         [&](std::size_t i) { levels[i] = levels_of(programs[i], all_series_); });
    for (program_ = 0; program_ < programs.size(); ++program_) {
      const Program& program = programs[program_];
      for (std::size_t i = 0; i < program.tracks.size(); ++i) {
        add_track(program, program.tracks[i], levels[program_][i]);
      }
      if (is_recent(*program.runs.back())) warn_if_unjudged(program);
    }
    group_changes(std::move(found_), history_);
  }

 private:
  [[nodiscard]] bool is_recent(const PlacedRun& run) const {
    return run.position >= first_recent_[program_];
  }

  /// Old runs must not pass a job whose newest runs say nothing. Follows the program's
  /// `add_track`s.
  void warn_if_unjudged(const Program& program) {
    const auto newest = last_runs(program, min_level_runs);
    const std::string file = input_name(newest.back()->stored->file);
    if (is_sorted_by_hash(program.runs)) {
      warn("unjudged", file +
                           " and its like are in the order of the hashes in their names. Give them "
                           "dates or numbers, or list them in order with --order given.");
      return;
    }
    int last_judged = -1;
    for (const Track& track : std::span(history_.tracks).last(program.tracks.size())) {
      for (const CaseHistory& entry : track.cases) {
        if (!entry.detectable_change) continue;
        last_judged =
            std::max(last_judged, track.runs[entry.first_run + entry.times_s.size() - 1].position);
        const auto failed = [&](const PlacedRun* run) {
          return std::ranges::count(run->stored->failed_cases,
                                    archive_.find(entry.id).value_or(0)) > 0;
        };
        if (!entry.current || !std::ranges::all_of(newest, failed)) continue;
        warn("unjudged", fmt::format("{} failed in the last {} runs, up to {}.", entry.id,
                                     newest.size(), file));
        return;
      }
    }
    if (last_judged < 0 || last_judged >= newest.front()->position) return;
    warn("unjudged",
         fmt::format(
             "No case of the last {} runs, up to {}, has runs enough like it to show a step.",
             newest.size(), file));
  }

  void add_track(const Program& program, const TrackSeries& runs,
                 const std::vector<Levels>& levels) {
    const StoredRun& sample = *runs.runs.front()->stored;
    Track track{archive_.text(sample.executable),
                program.configuration,
                archive_.text(sample.hardware),
                {},
                {}};
    for (const PlacedRun* run : runs.runs) {
      track.runs.push_back(
          {run->stored->file, run->date, archive_.text(run->stored->commit), run->position});
    }
    std::vector<std::vector<Shift>> shifts;
    std::vector<double> tolerances;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const double threshold = threshold_of(rules_.thresholds, archive_.text(runs.cases[i].id));
      shifts.push_back(shifts_of(levels[i], std::log1p(threshold)));
      tolerances.push_back(std::max(std::log1p(threshold), 2 * levels[i].noise));
      const bool creeps = std::ranges::any_of(
          shifts.back(), [](const Shift& shift) { return shift.last > shift.first; });
      const double noise = creeps ? run_to_run_deviation(levels[i].logs) : levels[i].noise;
      track.cases.push_back(case_history(runs.cases[i], runs.series[i], noise, threshold));
      track.cases.back().current = is_recent(*runs.runs[runs.series[i].runs.back()]);
    }
    for (const auto& [first, last] : remove_busy_spells(runs, tolerances, shifts)) {
      warn("busy_runner",
           fmt::format("Most cases were slow from {} to {}, and then recovered: a busy runner, or "
                       "a change that was undone.",
                       input_name(track.runs[first].file), input_name(track.runs[last].file)));
    }
    const PlaceFinder places(archive_, runs.runs);
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      for (const Shift& shift : shifts[i]) {
        add_change(shift, track.cases[i], runs.series[i], runs.runs, places);
      }
    }
    if (is_recent(*runs.runs.back())) warn_of_newest_run(runs, levels, track);
    history_.tracks.push_back(std::move(track));
  }

  [[nodiscard]] CaseHistory case_history(const StoredTime& name, const Series& series, double noise,
                                         double threshold) const {
    CaseHistory entry;
    entry.id = archive_.text(name.id);
    entry.revision = name.revision;
    entry.runs = static_cast<int>(series.runs.size());
    entry.noise = ratio_from_log(noise) - 1;
    const auto step = detectable_step(std::min(series.runs.size(), max_telling_runs), all_series_);
    if (step) entry.detectable_change = std::max(threshold, ratio_from_log(*step * noise) - 1);
    entry.first_run = static_cast<int>(series.runs.front());
    entry.times_s.resize(series.runs.back() + 1 - series.runs.front());
    for (std::size_t i = 0; i < series.runs.size(); ++i) {
      entry.times_s[series.runs[i] - series.runs.front()] = short_time(series.logs[i]);
    }
    return entry;
  }

  void add_change(const Shift& shift, const CaseHistory& owner, const Series& series,
                  const Runs& runs, const PlaceFinder& places) {
    const PlacedRun& previous = *runs[series.runs[shift.first - 1]];
    const PlacedRun& first = *runs[series.runs[shift.first]];
    const PlacedRun& last = *runs[series.runs[shift.last]];
    const bool is_new = owner.current && shift.last + rules_.recent >= series.runs.size();
    Change change{.id = owner.id,
                  .kind = shift.first == shift.last ? ChangeKind::step : ChangeKind::creep,
                  .ratio = ratio_from_log(shift.rise()),
                  .before_s = ratio_from_log(shift.before),
                  .after_s = ratio_from_log(shift.after),
                  .place = places.between(previous, first, last),
                  .last_file = last.stored->file,
                  .holds = shift.holds,
                  .fails_gate = shift.rise() > 0 && shift.holds && is_new,
                  .track = static_cast<int>(history_.tracks.size()),
                  .first_run = static_cast<int>(series.runs[shift.first]),
                  .last_run = static_cast<int>(series.runs[shift.last])};
    found_.push_back({std::move(change), program_, previous.position, first.position});
  }

  /// What no change can show yet, but a reader would want to know.
  void warn_of_newest_run(const TrackSeries& runs, const std::vector<Levels>& levels,
                          const Track& track) {
    constexpr double far = 10;
    const std::string file = input_name(track.runs.back().file);
    if (const std::size_t failed = runs.runs.back()->stored->failed_cases.size(); failed > 0) {
      warn("failed_cases",
           fmt::format("{}: {} of its cases failed, and have no time.", file, failed));
    }
    int slow = 0;
    std::pair<double, std::string> slowest;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const CaseHistory& entry = track.cases[i];
      if (!entry.detectable_change || runs.series[i].runs.back() + 1 != runs.runs.size()) continue;
      const Cuts& cuts = levels[i].cuts;
      const auto logs = std::span(levels[i].logs).subspan(start_before(cuts, cuts.size()));
      const double rise = logs.back() - level_before(logs, logs.size());
      if (rise <= std::max(far * levels[i].noise, 2 * std::log1p(*entry.detectable_change)))
        continue;
      ++slow;
      slowest = std::max(slowest, {rise, entry.id});
    }
    if (slow == 0) return;
    warn("too_new",
         fmt::format("{}: {} is {} slower{}. That is a blip until {} runs show it.", file,
                     slowest.second, in_percent(ratio_from_log(slowest.first) - 1),
                     slow > 1 ? fmt::format(", the most of {} cases", slow) : "", min_level_runs));
  }

  void warn(std::string code, std::string message) {
    history_.warnings.push_back({std::move(code), std::move(message)});
  }

  const Archive& archive_;
  const HistoryRules& rules_;
  History& history_;
  std::size_t all_series_ = 0;
  std::size_t program_ = 0;
  std::vector<int> first_recent_;  ///< By program.
  std::vector<FoundChange> found_;
};

void conclude_history(History& history) {
  std::size_t judged = 0;
  std::size_t unjudged = 0;
  int most_runs = 0;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& entry : track.cases) {
      if (!entry.current) continue;
      ++(entry.detectable_change ? judged : unjudged);
      most_runs = std::max(most_runs, entry.runs);
    }
  }
  const auto failing = std::ranges::count_if(history.changes, &Change::fails_gate);
  const auto others = std::ssize(history.changes) - failing;
  const auto plural = [](auto count) { return count == 1 ? "" : "s"; };
  const std::string recently =
      fmt::format("in the last {} run{}", history.recent, plural(history.recent));
  if (failing > 0) {
    history.verdict = Verdict::slower;
    history.exit_code = ExitCode::regression;
    history.summary = fmt::format("{} lasting slowdown{} {}", failing, plural(failing), recently);
  } else if (std::ranges::count(history.warnings, "unjudged", &Warning::code) > 0) {
    history.exit_code = ExitCode::incomplete;
    history.summary = "The newest runs could not be judged, as a warning explains";
  } else if (judged == 0) {
    history.exit_code = ExitCode::incomplete;
    history.summary = fmt::format(
        "Too few runs to see a step: no current case has more than {} that can be compared",
        most_runs);
  } else {
    history.verdict = Verdict::same;
    history.summary = "No lasting slowdown " + recently;
  }
  if (others > 0) history.summary += fmt::format("; {} other change{}", others, plural(others));
  if (judged > 0 && unjudged > 0) {
    history.summary +=
        fmt::format("; too few runs for {} of {} current series", unjudged, judged + unjudged);
  }
  history.summary += '.';
}

}  // namespace

History judge_history(const Archive& archive, const HistoryRules& rules,
                      std::vector<Warning> warnings) {
  History history;
  history.recent = rules.recent;
  history.warnings = std::move(warnings);
  const std::vector<PlacedRun> runs = ordered_runs(archive, rules.order, history.warnings);
  HistoryJudge(archive, rules, history).judge(programs_of(archive, runs));
  conclude_history(history);
  return history;
}

}  // namespace gpukit
