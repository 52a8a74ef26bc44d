// Puts stored runs in order, and sorts them into tracks whose times can be compared.
#include "driver/judge/tracks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "driver/documents/dates.hpp"
#include "driver/documents/folders.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {
namespace {

/// The runs with each key, in order of their first runs.
template <class KeyOf>
std::vector<Runs> runs_by(const Runs& runs, const KeyOf& key_of) {
  std::map<decltype(key_of(*runs.front()->stored)), std::size_t> index;
  std::vector<Runs> groups;
  for (const PlacedRun* run : runs) {
    const auto [entry, is_new] = index.try_emplace(key_of(*run->stored), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(run);
  }
  return groups;
}

TextId stored_hardware(const StoredRun& run) { return run.hardware; }

/// Something that may tell two configurations apart.
struct Trait {
  enum class Kind { compiler_family, fact, path, folder } kind;
  TextId field = 0;

  [[nodiscard]] std::string_view value_in(const StoredRun& run, const Archive& archive) const {
    if (kind == Kind::folder) return std::string_view(run.file).substr(0, run.file.rfind('/') + 1);
    if (kind == Kind::fact) return archive.text(run.fact(field));
    return archive.text(kind == Kind::path ? run.executable_path : run.compiler_family);
  }

  [[nodiscard]] std::string label(const StoredRun& run, const Archive& archive) const {
    const std::string value(value_in(run, archive));
    return kind == Kind::fact ? archive.text(field) + '=' + value : value;
  }
};

/// Those of the machine and the moment are left out, since they differ within one configuration.
std::vector<Trait> traits_of(const Runs& runs, const Archive& archive) {
  std::set<TextId> fields;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    std::vector<std::pair<TextId, TextId>> differing;
    std::ranges::set_symmetric_difference(runs[i - 1]->stored->facts, runs[i]->stored->facts,
                                          std::back_inserter(differing));
    for (const auto& fact : differing) fields.insert(fact.first);
  }
  constexpr auto incidental = names("host", "os", "memory MiB", "warnings");
  std::vector<Trait> traits{{Trait::Kind::compiler_family}};
  for (const TextId field : fields) {
    const std::string& name = archive.text(field);
    if (std::ranges::count(incidental, name) > 0 || name.starts_with("commit") ||
        name.starts_with("tag commit")) {
      continue;
    }
    traits.push_back({Trait::Kind::fact, field});
  }
  traits.push_back({Trait::Kind::path});
  traits.push_back({Trait::Kind::folder});
  return traits;
}

/// How many values the trait has, if they are in use side by side, as in a build matrix; else 0.
/// One value that follows another is an upgrade, whose effect is just what `history` should find.
std::size_t concurrent_values(const Trait& trait, const std::vector<Runs>& by_hardware,
                              const Archive& archive) {
  std::set<std::string_view> values;
  std::size_t runs = 0;
  std::size_t returns = 0;
  std::size_t with_commit = 0;
  std::size_t repeated_commits = 0;
  for (const Runs& alike : by_hardware) {
    std::set<std::string_view> seen;
    std::unordered_map<TextId, std::string_view> by_commit;
    std::string_view previous;
    for (const PlacedRun* run : alike) {
      const std::string_view value = trait.value_in(*run->stored, archive);
      if ((seen.empty() || value != previous) && !seen.insert(value).second) ++returns;
      previous = value;
      if (run->stored->commit == 0) continue;
      ++with_commit;
      if (by_commit.try_emplace(run->stored->commit, value).first->second != value) {
        ++repeated_commits;
      }
    }
    runs += alike.size();
    values.merge(seen);
  }
  if (values.size() > std::max<std::size_t>(2, runs / least_repeats / 2)) return 0;
  const std::size_t often = std::max<std::size_t>(3, runs / 10);
  if (repeated_commits >= often) return values.size();
  if (trait.kind == Trait::Kind::folder || returns < often) return 0;
  // A version goes to and fro with the commits of several branches, but not in strict turns.
  const bool is_matrix =
      trait.kind == Trait::Kind::compiler_family || with_commit == 0 || 4 * returns >= 3 * runs;
  return is_matrix ? values.size() : 0;
}

/// Splits by the trait with the fewest values first, since the others may only follow from it.
void add_configurations(Program program, const Archive& archive, std::vector<Program>& programs) {
  const std::vector<Runs> by_hardware = runs_by(program.runs, stored_hardware);
  std::optional<Trait> best;
  std::size_t fewest = SIZE_MAX;
  for (const Trait& trait : traits_of(program.runs, archive)) {
    const std::size_t values = concurrent_values(trait, by_hardware, archive);
    if (values > 1 && values < fewest) std::tie(best, fewest) = std::pair(trait, values);
    if (fewest == 2) break;
  }
  if (!best) {
    programs.push_back(std::move(program));
    return;
  }
  const auto value_of = [&](const StoredRun& run) { return best->value_in(run, archive); };
  if (!program.configuration.empty()) program.configuration += ", ";
  for (Runs& runs : runs_by(program.runs, value_of)) {
    const std::string label = program.configuration + best->label(*runs.front()->stored, archive);
    add_configurations({label, std::move(runs)}, archive, programs);
  }
}

/// `inputs` holds those that each case was last known to have, which stand for unknown ones.
TrackSeries series_of(Runs runs, std::unordered_map<TextId, TextId> inputs) {
  TrackSeries track{std::move(runs), {}, {}};
  std::map<std::pair<std::uint64_t, TextId>, std::size_t> index;
  for (std::size_t run = 0; run < track.runs.size(); ++run) {
    for (StoredTime time : track.runs[run]->stored->times) {
      if (time.inputs != 0) inputs[time.id] = time.inputs;
      if (inputs.contains(time.id)) time.inputs = inputs[time.id];
      const auto [entry, is_new] = index.try_emplace({time.key(), time.inputs}, track.cases.size());
      if (is_new) {
        track.cases.push_back(time);
        track.series.emplace_back();
      }
      Series& series = track.series[entry->second];
      if (!series.runs.empty() && series.runs.back() == run) continue;
      series.runs.push_back(run);
      series.logs.push_back(log_time(time.typical_s));
    }
  }
  return track;
}

std::vector<std::size_t> jobs_of(const Runs& runs) {
  std::vector<std::size_t> jobs{0};
  std::set<TextId> kinds{runs.front()->stored->hardware};
  for (std::size_t i = 1; i < runs.size(); ++i) {
    const StoredRun& before = *runs[i - 1]->stored;
    const StoredRun& run = *runs[i]->stored;
    const bool is_repeat =
        run.commit != 0 && !run.date.empty() && before.date.starts_with(run.date.substr(0, 10));
    const bool goes_on =
        run.commit == before.commit && (is_repeat || !kinds.contains(run.hardware));
    if (!goes_on) kinds.clear();
    kinds.insert(run.hardware);
    jobs.push_back(jobs.back() + (goes_on ? 0 : 1));
  }
  return jobs;
}

std::unordered_map<TextId, TextId> first_known_inputs(const Runs& runs) {
  std::unordered_map<TextId, TextId> inputs;
  for (const PlacedRun* run : runs) {
    for (const StoredTime& time : run->stored->times) {
      if (time.inputs != 0) inputs.emplace(time.id, time.inputs);
    }
  }
  return inputs;
}

}  // namespace

std::vector<PlacedRun> ordered_runs(const Archive& archive, RunOrder order,
                                    std::vector<Warning>& warnings,
                                    std::vector<std::string>& left_out) {
  struct Dated {
    PlacedRun run;
    std::pair<double, double> seconds;  ///< Of its place, and of the run itself.
  };
  std::vector<Dated> all;
  std::map<std::pair<TextId, TextId>, int> surplus_of_dated;
  for (const StoredRun& run : archive.runs()) {
    const auto ran = order == RunOrder::given ? std::nullopt : seconds_of_date(run.date);
    const auto committed =
        order == RunOrder::commit ? seconds_of_date(run.commit_date) : std::nullopt;
    const std::string date = committed ? run.commit_date : ran ? run.date : "";
    all.push_back({{&run, date}, {committed.value_or(ran.value_or(HUGE_VAL)), ran.value_or(0)}});
    surplus_of_dated[{run.method, run.executable}] += date.empty() ? -1 : 1;
  }
  for (Dated& entry : all) {
    const StoredRun& run = *entry.run.stored;
    if (surplus_of_dated[{run.method, run.executable}] <= 0) {
      entry = {{&run, ""}, {HUGE_VAL, 0}};
    } else if (entry.run.date.empty()) {
      warnings.push_back({"undated", input_name(run.file) +
                                         ": left out, since it has no date and the others have"});
      left_out.push_back(run.file);
      entry.run.stored = nullptr;
    }
  }
  std::erase_if(all, [](const Dated& entry) { return entry.run.stored == nullptr; });
  if (order != RunOrder::given) {
    std::sort(all.begin(), all.end(), [](const Dated& a, const Dated& b) {
      if (a.seconds != b.seconds) return a.seconds < b.seconds;
      return is_before_by_name(a.run.stored->file, b.run.stored->file);
    });
  }
  std::vector<PlacedRun> runs;
  runs.reserve(all.size());
  for (Dated& entry : all) {
    entry.run.position = static_cast<int>(runs.size());
    runs.push_back(std::move(entry.run));
  }
  return runs;
}

std::vector<Program> programs_of(const Archive& archive, const std::vector<PlacedRun>& runs) {
  Runs all;
  all.reserve(runs.size());
  for (const PlacedRun& run : runs) all.push_back(&run);
  const auto program_of = [](const StoredRun& run) {
    return std::tuple(run.method, run.executable, run.configuration);
  };
  std::vector<Program> programs;
  for (Runs& alike : runs_by(all, program_of)) {
    const std::string& configuration = archive.text(alike.front()->stored->configuration);
    add_configurations({configuration, std::move(alike)}, archive, programs);
  }
  for (Program& program : programs) {
    program.jobs = jobs_of(program.runs);
    const auto inputs = first_known_inputs(program.runs);
    for (Runs& alike : runs_by(program.runs, stored_hardware)) {
      program.tracks.push_back(series_of(std::move(alike), inputs));
    }
  }
  return programs;
}

std::size_t Program::place_of(const PlacedRun& run) const {
  return std::ranges::lower_bound(runs, run.position, {}, &PlacedRun::position) - runs.begin();
}

void warn_of_reordering(const std::vector<Program>& programs, std::vector<Warning>& warnings) {
  std::size_t count = 0;
  std::pair<const PlacedRun*, const PlacedRun*> newest;
  for (const Program& program : programs) {
    for (std::size_t i = 1; i < program.runs.size(); ++i) {
      const PlacedRun* first = program.runs[i - 1];
      const PlacedRun* second = program.runs[i];
      const auto ran = seconds_of_date(second->stored->date);
      if (second->date.empty() || !ran || seconds_of_date(first->stored->date) <= ran) continue;
      if (count++ == 0 || second->position > newest.second->position) newest = {first, second};
    }
  }
  if (count == 0) return;
  warnings.push_back(
      {"reordered",
       fmt::format(
           "The commits' dates put {} before {}, which was run first{}. If those dates are "
           "wrong, as an author's date is after a rebase, a change may be blamed on the "
           "wrong commit: give --order run.",
           input_name(newest.first->stored->file), input_name(newest.second->stored->file),
           count > 1 ? fmt::format(", and do the like in {} more places", count - 1) : "")});
}

}  // namespace gpukit
