// Puts stored runs in order, and sorts them into tracks whose times can be compared.
#pragma once

#include <string>
#include <vector>

#include "driver/judge/archive.hpp"
#include "driver/stats/shared_noise.hpp"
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

/// A run with no date among dated ones of its program cannot be placed. It gets a warning, and its
/// file is added to `left_out`.
std::vector<PlacedRun> ordered_runs(const Archive& archive, RunOrder order,
                                    std::vector<Warning>& warnings,
                                    std::vector<std::string>& left_out);

/// The runs of one program and configuration on one kind of hardware.
struct TrackSeries {
  Runs runs;
  std::vector<StoredTime> cases;  ///< Only their ids, revisions and inputs count.
  std::vector<Series> series;     ///< One for each case.
};

/// One program in one configuration.
struct Program {
  std::string configuration;
  Runs runs;
  std::vector<TrackSeries> tracks = {};
  /// For each run, how many jobs came before its own. Runs are of one job if they measure one
  /// commit on other hardware, or on one day. What is recent is counted in these.
  std::vector<std::size_t> jobs = {};

  /// Among its own runs.
  [[nodiscard]] std::size_t place_of(const PlacedRun& run) const;
};

std::vector<Program> programs_of(const Archive& archive, const std::vector<PlacedRun>& runs);

/// Tells of runs that were made in another order than they stand in, since a wrong commit date
/// moves the blame.
void warn_of_reordering(const std::vector<Program>& programs, std::vector<Warning>& warnings);

}  // namespace gpukit
