// What the cases and the kinds of hardware of one program tell about each other's changes.
#pragma once

#include <utility>
#include <vector>

#include "driver/judge/shifts.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

/// The levels of each case of each track. A step that no one kind of hardware has runs enough to
/// prove is also looked for in all kinds together.
std::vector<std::vector<Levels>> levels_of(const Program& program, std::size_t all_series);

/// Takes out of each case's shifts the short spells in which most cases of the track were slow.
/// A case has recovered if it is back within its tolerance, a logarithm. Gives the first and last
/// run of each such spell.
std::vector<std::pair<std::size_t, std::size_t>> remove_busy_spells(
    const TrackSeries& track, const std::vector<double>& tolerances,
    std::vector<std::vector<Shift>>& shifts);

}  // namespace gpukit
