// Says where changes happened and what else changed there, and groups them by commit.
#include "driver/judge/change_groups.hpp"

#include <algorithm>
#include <cmath>

#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

double size_of_change(const Change& change) { return std::abs(std::log(change.ratio)); }

void add_differences(const Place& from, Place& to) {
  for (const EnvironmentDifference& difference : from.also_changed) {
    const auto is_same = [&](const EnvironmentDifference& other) {
      return other.field == difference.field && other.new_value == difference.new_value;
    };
    if (std::ranges::none_of(to.also_changed, is_same)) to.also_changed.push_back(difference);
  }
}

std::map<std::string, TextId> telling_fields(const Archive& archive, const Runs& runs) {
  std::map<std::string, TextId> fields;
  std::map<TextId, std::size_t> changes;
  std::vector<std::pair<TextId, TextId>> differing;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    differing.clear();
    std::ranges::set_symmetric_difference(runs[i - 1]->stored->facts, runs[i]->stored->facts,
                                          std::back_inserter(differing));
    for (std::size_t j = 0; j < differing.size(); ++j) {
      if (j == 0 || differing[j].first != differing[j - 1].first) ++changes[differing[j].first];
    }
  }
  for (const auto& [field, count] : changes) {
    const std::string& name = archive.text(field);
    const bool is_commit = name.starts_with("commit") || name.starts_with("tag commit");
    if (!is_commit && 3 * count <= runs.size()) fields.emplace(name, field);
  }
  return fields;
}

}  // namespace

PlaceFinder::PlaceFinder(const Archive& archive, const Program& program)
    : archive_(archive),
      program_(program),
      fields_(mapped(program.tracks, [&](const TrackSeries& track) {
        return telling_fields(archive, track.runs);
      })) {}

Place PlaceFinder::among(std::size_t first, std::size_t likeliest, std::size_t last) const {
  const StoredRun& previous = *program_.runs[first - 1]->stored;
  const StoredRun& run = *program_.runs[likeliest]->stored;
  Place place{.file = run.file,
              .previous_file = previous.file,
              .commit = archive_.text(run.commit),
              .previous_commit = archive_.text(previous.commit),
              .subject = archive_.text(run.subject),
              .date = program_.runs[likeliest]->date};
  for (std::size_t i = first; i <= last; ++i) {
    const StoredRun& suspect = *program_.runs[i]->stored;
    place.files.push_back(suspect.file);
    // A commit that has had a good run did not make the change, unless nothing else can have.
    if (suspect.commit != 0 && (suspect.commit != previous.commit || i == likeliest)) {
      add_once(place.commits, archive_.text(suspect.commit));
    }
  }
  return place;
}

std::vector<EnvironmentDifference> PlaceFinder::differences(std::size_t track,
                                                            const PlacedRun& before,
                                                            const PlacedRun& after) const {
  std::vector<EnvironmentDifference> found;
  for (const auto& [name, field] : fields_[track]) {
    const TextId old_value = before.stored->fact(field);
    const TextId new_value = after.stored->fact(field);
    if (old_value == new_value) continue;
    found.push_back({name, archive_.text(old_value), archive_.text(new_value)});
  }
  return found;
}

void group_changes(History& history) {
  std::ranges::stable_sort(history.changes, std::greater(), size_of_change);
  // A commit that was run again and again may change between two of its own runs.
  std::map<std::pair<std::string, ChangeKind>, int> groups;
  for (Change& change : history.changes) {
    const Place& place = change.place;
    const bool by_commit = !place.commit.empty() && place.commit != place.previous_commit;
    const auto [group, is_new] = groups.try_emplace(
        {by_commit ? place.commit : place.file, change.kind}, static_cast<int>(groups.size()));
    if (is_new) history.groups.push_back(place);
    change.group = group->second;
    add_differences(place, history.groups[change.group]);
  }
  std::ranges::stable_sort(history.changes, {}, &Change::group);
}

}  // namespace gpukit
