// Says where changes happened and what else changed there, and groups them by commit.
#pragma once

#include <map>
#include <vector>

#include "driver/documents/history.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

/// Describes places within one track.
class PlaceFinder {
 public:
  PlaceFinder(const Archive& archive, const Runs& runs);

  /// `also_changed` covers the runs from `previous` to `last`.
  [[nodiscard]] Place between(const PlacedRun& previous, const PlacedRun& first,
                              const PlacedRun& last) const;

 private:
  const Archive* archive_;
  std::map<std::string, TextId> fields_;  ///< Those that change, but not in run after run.
};

struct FoundChange {
  Change change;
  std::size_t program = 0;
  int previous_position = 0;
  int position = 0;
};

/// Fills in the groups and the changes, largest first.
void group_changes(std::vector<FoundChange> found, History& history);

}  // namespace gpukit
