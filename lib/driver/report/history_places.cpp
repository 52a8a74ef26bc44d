// Says in words where in a history something happened.
#include "driver/report/history_places.hpp"

#include <fmt/format.h>

#include "driver/report/figures.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string short_commit(const std::string& commit) {
  const bool is_hash =
      commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit.substr(0, 10) : commit;
}

/// The commits that may have made a change, or else the runs that may be the first with it.
std::vector<std::string> suspects_of(const Place& place) {
  return place.commits.empty() ? place.files : mapped(place.commits, short_commit);
}

/// `c10`, or `c10 to c12`.
std::string range_text(const Place& place) {
  const std::vector<std::string> suspects = suspects_of(place);
  if (suspects.size() > 1) return suspects.front() + " to " + suspects.back();
  return place.commit.empty() ? place.file : short_commit(place.commit);
}

}  // namespace

std::string day_of(const std::string& date) { return date.substr(0, 10); }

std::string run_text(const std::string& file, const std::string& commit) {
  return commit.empty() ? file : fmt::format("{} ({})", short_commit(commit), file);
}

std::string run_name(const std::string& file, const std::string& commit) {
  constexpr std::size_t most = 24;
  if (!commit.empty()) return short_commit(commit);
  if (file.size() <= most) return file;
  std::size_t start = file.size() - most;
  while (start < file.size() && (file[start] & 0xC0) == 0x80) ++start;  // Inside a character.
  return "..." + file.substr(start);
}

std::string range_name(const Place& place) {
  if (place.commits.size() > 1) {
    return short_commit(place.commits.front()) + " to " + short_commit(place.commits.back());
  }
  if (!place.commits.empty() || place.files.size() < 2) return run_name(place.file, place.commit);
  return run_name(place.files.front(), "") + " to " + run_name(place.files.back(), "");
}

std::string likeliest_name(const Change& change) {
  const Place& place = change.place;
  const bool has_range = change.kind == ChangeKind::step && suspects_of(place).size() > 1;
  return has_range ? run_name(place.file, place.commit) : "";
}

std::string also_changed_text(const Place& place) {
  std::vector<std::string> parts;
  const auto shown = [](const std::string& value) { return value.empty() ? "(none)" : value; };
  for (const auto& [field, before, after] : place.also_changed) {
    const auto at = field.ends_with("compiler") ? parts.begin() : parts.end();
    parts.insert(at, fmt::format("{}: {} -> {}", field, shown(before), shown(after)));
  }
  return joined(parts, "; ");
}

std::string place_text(const Place& place, bool is_slower, ChangeKind kind) {
  std::string text = fmt::format("{}: {}\n", is_slower ? "Last good" : "Last before",
                                 run_text(place.previous_file, place.previous_commit));
  if (const std::size_t count = suspects_of(place).size(); count > 1) {
    text += fmt::format("In a range of {}: {}",
                        counted(count, place.commits.empty() ? "run" : "measured commit"),
                        range_text(place));
    if (kind == ChangeKind::step) text += "\nLikeliest: " + run_text(place.file, place.commit);
  } else {
    text += fmt::format("{}: {}", is_slower ? "First bad" : "First after",
                        run_text(place.file, place.commit));
  }
  return place.also_changed.empty() ? text : text + "\nAlso changed: " + also_changed_text(place);
}

std::string place_title(const Place& place) {
  std::vector<std::string> parts{range_text(place), day_of(place.date), place_subject(place)};
  std::erase(parts, "");
  return joined(parts, "  ");
}

std::string place_subject(const Place& place) {
  return suspects_of(place).size() > 1 ? "" : place.subject;
}

std::string advice_text(const Change& change) {
  const Place& place = change.place;
  const std::vector<std::string> suspects = suspects_of(place);
  return fmt::format("{}If it is meant, give --accept {}.",
                     change.proven ? "" : "Noise is not ruled out, but this is too much to pass. ",
                     suspects.empty() ? place.file : suspects.back());
}

}  // namespace gpukit
