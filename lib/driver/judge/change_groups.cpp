// Says where changes happened and what else changed there, and groups them by commit.
#include "driver/judge/change_groups.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gpukit {
namespace {

double size_of(const Change& change) { return std::abs(std::log(change.ratio)); }

/// Each kind of hardware ran other commits, so together they place a step more closely than each
/// alone. This gives each change the narrowest place that it shares with the same case's others.
std::vector<Place> narrowed_places(std::vector<FoundChange>& found) {
  const auto kin_of = [](const FoundChange& entry) {
    const Change& change = entry.change;
    return std::tuple(entry.program, std::string_view(change.id), change.kind, change.ratio > 1);
  };
  std::sort(found.begin(), found.end(), [&](const FoundChange& a, const FoundChange& b) {
    return std::pair(kin_of(a), a.position) < std::pair(kin_of(b), b.position);
  });
  std::vector<Place> places;
  for (std::size_t first = 0, end = 1; first < found.size(); first = end++) {
    Place place = found[first].change.place;
    int previous = found[first].previous_position;
    for (; end < found.size() && kin_of(found[end]) == kin_of(found[first]) &&
           found[end].previous_position < found[first].position;
         ++end) {
      if (found[end].previous_position <= previous) continue;
      previous = found[end].previous_position;
      place.previous_file = found[end].change.place.previous_file;
      place.previous_commit = found[end].change.place.previous_commit;
    }
    places.resize(end, place);
  }
  return places;
}

void add_differences(const Place& from, Place& to) {
  for (const EnvironmentDifference& difference : from.also_changed) {
    const auto is_same = [&](const EnvironmentDifference& other) {
      return other.field == difference.field && other.new_value == difference.new_value;
    };
    if (std::ranges::none_of(to.also_changed, is_same)) to.also_changed.push_back(difference);
  }
}

}  // namespace

PlaceFinder::PlaceFinder(const Archive& archive, const Runs& runs) : archive_(&archive) {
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
    if (!is_commit && 3 * count <= runs.size()) fields_.emplace(name, field);
  }
}

Place PlaceFinder::between(const PlacedRun& previous, const PlacedRun& first,
                           const PlacedRun& last) const {
  Place place{.file = first.stored->file,
              .previous_file = previous.stored->file,
              .commit = archive_->text(first.stored->commit),
              .previous_commit = archive_->text(previous.stored->commit),
              .subject = archive_->text(first.stored->subject),
              .date = first.date,
              .also_changed = {}};
  for (const auto& [name, field] : fields_) {
    const TextId before = previous.stored->fact(field);
    const TextId after = last.stored->fact(field);
    if (before == after) continue;
    place.also_changed.push_back({name, archive_->text(before), archive_->text(after)});
  }
  return place;
}

void group_changes(std::vector<FoundChange> found, History& history) {
  const std::vector<Place> places = narrowed_places(found);
  std::vector<std::size_t> by_size(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) by_size[i] = i;
  std::stable_sort(by_size.begin(), by_size.end(), [&](std::size_t a, std::size_t b) {
    return size_of(found[a].change) > size_of(found[b].change);
  });

  // A commit that was run again and again may change between two of its own runs.
  std::map<std::pair<std::string, ChangeKind>, int> groups;
  for (const std::size_t i : by_size) {
    const Place& place = places[i];
    Change& change = found[i].change;
    const bool by_commit = !place.commit.empty() && place.commit != place.previous_commit;
    const auto [group, is_new] = groups.try_emplace(
        {by_commit ? place.commit : place.file, change.kind}, static_cast<int>(groups.size()));
    if (is_new) history.groups.push_back(place);
    change.group = group->second;
    add_differences(place, history.groups[change.group]);
    history.changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(history.changes, {}, &Change::group);
}

}  // namespace gpukit
