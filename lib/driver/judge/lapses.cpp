// What is the matter with a history's newest runs, other than their times.
#include "driver/judge/lapses.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "driver/stats/constants.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// `times` are the ascending occasions on which something was there.
Presence presence_at(std::size_t now, const std::vector<std::size_t>& times, std::size_t recent) {
  std::vector<std::size_t> gaps(habit_count);
  for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1] - 1);
  std::ranges::sort(gaps, std::greater());
  const std::size_t due = times.back() + gaps[habit_count - 1];
  if (now <= due) return Presence::present;
  return now <= due + recent ? Presence::overdue : Presence::retired;
}

class LapseFinder {
 public:
  LapseFinder(const Archive& archive, const Program& program, std::size_t recent,
              std::vector<Lapse>& lapses)
      : archive_(archive),
        program_(program),
        recent_(recent),
        first_recent_(first_recent_place(program, recent)),
        lapses_(lapses) {}

  void add_absence() const {
    if (program_.runs.size() < least_repeats) return;
    add(LapseKind::missing, 0, program_.runs.back(),
        "Its program has not been run since, while others have.");
  }

  /// A failure stands until the case passes on the same kind of hardware, or that is retired.
  void add_failures() const {
    std::map<TextId, std::pair<Status, const PlacedRun*>> gravest;
    for (const TrackSeries& track : program_.tracks) {
      auto jobs =
          mapped(track.runs, [&](auto* run) { return program_.jobs[program_.place_of(*run)]; });
      jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
      if (presence_at(program_.jobs.back(), jobs, recent_) == Presence::retired) continue;
      std::set<TextId> passed;
      for (const PlacedRun* run :
           std::span(track.runs).last(std::min(recent_, track.runs.size())) | std::views::reverse) {
        for (const auto& [id, status] : run->stored->failures) {
          if (passed.contains(id)) continue;
          // A crash does not put a wrong result right.
          const auto entry = gravest.try_emplace(id, status, run).first;
          const auto rank = [](const auto& failure) {
            return std::pair(failure.first == Status::wrong, failure.second->position);
          };
          entry->second = std::ranges::max(entry->second, std::pair(status, run), {}, rank);
        }
        for (const StoredTime& time : run->stored->times) passed.insert(time.id);
      }
    }
    for (const auto& [id, failure] : gravest) {
      const auto& [status, run] = failure;
      const std::string& hardware = archive_.text(run->stored->hardware);
      add(status == Status::wrong ? LapseKind::wrong : LapseKind::failed, id, run,
          fmt::format("Its status is {}, and it has not passed since{}.", name_of(status),
                      program_.tracks.size() > 1 ? " on " + hardware : ""));
    }
    if (!program_.runs.back()->stored->complete) {
      add(LapseKind::incomplete, 0, program_.runs.back(), "The run did not finish.");
    }
  }

  void add_dropped_checks() const {
    std::map<TextId, const PlacedRun*> unchecked_since;  // Null while the case is checked.
    for (const PlacedRun* run : program_.runs) {
      for (const auto& [id, status] : run->stored->failures) {
        if (status == Status::wrong) unchecked_since[id] = nullptr;
      }
      for (const StoredTime& time : run->stored->times) {
        if (time.is_checked) {
          unchecked_since[time.id] = nullptr;
        } else if (const auto found = unchecked_since.find(time.id);
                   found != unchecked_since.end() && found->second == nullptr) {
          found->second = run;
        }
      }
    }
    for (const auto& [id, run] : unchecked_since) {
      if (run == nullptr || program_.place_of(*run) < first_recent_) continue;
      add(LapseKind::unchecked, id, run, "Its result is no longer checked.");
    }
  }

  /// Kinds of hardware may differ in their cases, so each is held to its own.
  void add_missing_cases() const {
    std::map<TextId, std::size_t> last_places;
    std::map<TextId, bool> was_trifle;  // When it was last run.
    std::map<TextId, std::map<TextId, std::vector<std::size_t>>> attendance;  // By hardware and id.
    for (const TrackSeries& track : program_.tracks) {
      if (program_.place_of(*track.runs.back()) < first_recent_) continue;
      auto& by_id = attendance[track.runs.back()->stored->hardware];
      for (std::size_t run = 0; run < track.runs.size(); ++run) {
        const std::size_t place = program_.place_of(*track.runs[run]);
        const auto attend = [&](TextId id) {
          std::vector<std::size_t>& runs = by_id[id];
          if (runs.empty() || runs.back() != run) runs.push_back(run);
          last_places[id] = std::max(last_places[id], place);
        };
        for (const StoredTime& time : track.runs[run]->stored->times) {
          attend(time.id);
          was_trifle[time.id] = time.is_trifle;
        }
        for (const auto& failure : track.runs[run]->stored->failures) attend(failure.first);
      }
    }
    std::map<TextId, const PlacedRun*> missing;
    for (const TrackSeries& track : program_.tracks) {
      for (const auto& [id, runs] : attendance[track.runs.back()->stored->hardware]) {
        const std::size_t next = last_places[id] + 1;
        if (next < first_recent_ || was_trifle[id]) continue;
        if (presence_at(track.runs.size() - 1, runs, recent_) != Presence::overdue) continue;
        missing.emplace(
            id, next < program_.runs.size() ? program_.runs[next] : track.runs[runs.back() + 1]);
      }
    }
    for (const auto& [id, run] : missing) add(LapseKind::missing, id, run, "It is no longer run.");
  }

  /// A case that is new, or has a new revision, needs no judging, unless all do.
  void add_unlike(bool is_new_executable) const {
    const TrackSeries& track = *std::ranges::find(
        program_.tracks, program_.runs.back(), [](const auto& kind) { return kind.runs.back(); });
    std::set<std::uint64_t> seen;
    std::vector<std::size_t> on_other_inputs;
    bool is_judged = false;
    for (std::size_t i = 0; i < track.series.size(); ++i) {
      const bool has_forerunner = !seen.insert(track.cases[i].key()).second;
      if (track.series[i].runs.back() + 1 < track.runs.size()) continue;
      if (can_be_judged(program_, track, track.series[i], recent_)) {
        is_judged = true;
      } else if (has_forerunner) {
        on_other_inputs.push_back(i);
      }
    }
    for (const std::size_t i : on_other_inputs) {
      add(LapseKind::unlike, track.cases[i].id, track.runs[track.series[i].runs.front()],
          fmt::format("It is measured on other inputs, and it takes {} runs on them to judge it.",
                      least_history_runs));
    }
    if (is_judged || !on_other_inputs.empty() || is_new_executable) return;
    const StoredRun& newest = *track.runs.back()->stored;
    std::vector<std::string> traits{archive_.text(newest.method), program_.configuration,
                                    archive_.text(newest.hardware)};
    std::erase(traits, "");
    add(LapseKind::unlike, 0,
        track.runs[track.runs.size() < least_history_runs ? 0 : track.runs.size() - 1],
        fmt::format("No case of the newest run has {} runs like it ({}).", least_history_runs,
                    fmt::join(traits, ", ")));
  }

 private:
  void add(LapseKind kind, TextId id, const PlacedRun* run, std::string message) const {
    lapses_.push_back({kind, archive_.text(id), run->stored->file,
                       archive_.text(run->stored->commit), std::move(message)});
  }

  const Archive& archive_;
  const Program& program_;
  std::size_t recent_;
  std::size_t first_recent_;
  std::vector<Lapse>& lapses_;
};

}  // namespace

std::vector<Presence> presence_of(const std::vector<Program>& programs, std::size_t recent) {
  std::map<int, std::pair<const PlacedRun*, std::size_t>> runs;  // With its program, by position.
  for (std::size_t i = 0; i < programs.size(); ++i) {
    for (const PlacedRun* run : programs[i].runs) runs[run->position] = {run, i};
  }
  std::map<std::pair<TextId, std::string>, std::size_t> occasions;
  std::vector<std::set<std::size_t>> attended(programs.size());
  for (const auto& [position, entry] : runs) {
    const auto& [run, program] = entry;
    // Names put undated runs in order only within their program.
    if (run->date.empty()) continue;
    const TextId commit = run->stored->commit;
    const std::pair occasion(commit, commit == 0 ? run->date.substr(0, 10) : "");
    attended[program].insert(occasions.try_emplace(occasion, occasions.size()).first->second);
  }
  return mapped(attended, [&](const std::set<std::size_t>& times) {
    return times.empty() ? Presence::present
                         : presence_at(occasions.size() - 1, {times.begin(), times.end()}, recent);
  });
}

std::size_t first_recent_place(const Program& program, std::size_t recent) {
  const std::size_t jobs = program.jobs.back() + 1;
  return std::ranges::lower_bound(program.jobs, jobs - std::min(recent, jobs)) -
         program.jobs.begin();
}

/// A short series serves too if it has a level from before the recent runs, since all kinds of
/// hardware are then searched together.
bool can_be_judged(const Program& program, const TrackSeries& track, const Series& series,
                   std::size_t recent) {
  if (series.runs.size() >= least_history_runs) return true;
  return program.tracks.size() > 1 && series.runs.size() > least_repeats &&
         program.place_of(*track.runs[series.runs[least_repeats - 1]]) <
             first_recent_place(program, std::max(recent, least_history_runs));
}

std::vector<Lapse> find_lapses(const Archive& archive, const std::vector<Program>& programs,
                               const std::vector<Presence>& presence, std::size_t recent) {
  std::map<TextId, int> by_executable;
  for (const Program& program : programs) ++by_executable[program.runs.back()->stored->executable];
  std::vector<Lapse> lapses;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const LapseFinder finder(archive, programs[i], recent, lapses);
    if (presence[i] == Presence::overdue) finder.add_absence();
    if (presence[i] != Presence::present) continue;
    finder.add_failures();
    finder.add_dropped_checks();
    finder.add_missing_cases();
    finder.add_unlike(by_executable.size() > 1 && programs[i].runs.size() < least_history_runs &&
                      by_executable[programs[i].runs.back()->stored->executable] == 1);
  }
  return lapses;
}

}  // namespace gpukit
