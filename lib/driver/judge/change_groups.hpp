// Says where changes happened and what else changed there, and groups them by commit.
#pragma once

#include <map>
#include <vector>

#include "driver/documents/history.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

/// Describes places among the runs of one program.
class PlaceFinder {
 public:
  PlaceFinder(const Archive& archive, const Program& program);

  /// Any run from `first` to `last` may be the first with the change.
  [[nodiscard]] Place among(std::size_t first, std::size_t likeliest, std::size_t last) const;

  /// What else differs between two runs of one track.
  [[nodiscard]] std::vector<EnvironmentDifference> differences(std::size_t track,
                                                               const PlacedRun& before,
                                                               const PlacedRun& after) const;

 private:
  const Archive& archive_;
  const Program& program_;
  /// For each track, those that change, but not in run after run.
  std::vector<std::map<std::string, TextId>> fields_;
};

/// Fills in the groups, and sorts the changes by them, largest first.
void group_changes(History& history);

}  // namespace gpukit
