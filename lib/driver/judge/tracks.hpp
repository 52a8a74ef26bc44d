// Puts stored runs in order, and sorts them into tracks whose times can be compared.
#pragma once

#include <string>
#include <vector>

#include "driver/judge/archive.hpp"
#include "driver/judge/noise.hpp"
#include "gpukit/core/enum_names.hpp"

namespace gpukit {

/// `commit` goes by the commit's date where a run has one. Undated runs go by their files' names.
enum class RunOrder { commit, run, given };
constexpr auto enum_names(RunOrder) { return names("commit", "run", "given"); }

struct PlacedRun {
  const StoredRun* stored = nullptr;
  std::string date;  ///< What it is ordered by; empty if its place is not known from a date.
  int position = 0;  ///< Among all runs.
};

using Runs = std::vector<const PlacedRun*>;

/// A run with no date among dated ones of its program cannot be placed, and gets a warning instead.
std::vector<PlacedRun> ordered_runs(const Archive& archive, RunOrder order,
                                    std::vector<Warning>& warnings);

/// The runs of one program and configuration on one kind of hardware.
struct TrackSeries {
  Runs runs;
  std::vector<StoredTime> cases;  ///< Only their ids and revisions count.
  std::vector<Series> series;     ///< One for each case.
};

/// One program in one configuration.
struct Program {
  std::string configuration;
  Runs runs;
  std::vector<TrackSeries> tracks = {};
};

std::vector<Program> programs_of(const Archive& archive, const std::vector<PlacedRun>& runs);

}  // namespace gpukit
