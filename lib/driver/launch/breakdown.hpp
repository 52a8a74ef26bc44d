// Turns the tables that the Kokkos Tools library filled in into the parts of a run.
#pragma once

#include <string_view>
#include <vector>

#include "driver/launch/program.hpp"
#include "driver/tool/label_table.hpp"

namespace gpukit {

struct CountedPart {
  std::string id;
  LabelTable::Slot slot;
};

struct RankTally {
  int rank = 0;
  bool is_finalised = false;
  bool has_device_calls = false;
  bool has_rival_launchers = false;  ///< Several threads of one process launch kernels.
  double counted_s = 0;
  std::vector<CountedPart> parts = {};  ///< In the order of their first calls.
};

/// From the bytes of a `LabelTable`. Throws `NoAnswer`.
RankTally tally_from_label_table(std::string_view bytes);

/// Every part has the time of the rank that was slowest in it. With no `wall_s`, only the counted
/// time makes the run.
Outcomes outcomes_of_tallies(const std::vector<RankTally>& ranks, std::optional<double> wall_s);

}  // namespace gpukit
