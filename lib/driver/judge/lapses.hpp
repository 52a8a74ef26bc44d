// What is the matter with a history's newest runs, other than their times.
#pragma once

#include <vector>

#include "driver/documents/history.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

enum class Presence {
  present,  ///< It ran last time, or is away no longer than it often is.
  overdue,
  retired  ///< It has been overdue for more than the recent runs.
};

/// For each program, by the commits, or else the days, that the others have been run for.
std::vector<Presence> presence_of(const std::vector<Program>& programs, std::size_t recent);

/// The place among a program's runs from which they are recent.
std::size_t first_recent_place(const Program& program, std::size_t recent);

/// Whether a series has runs enough for a step among the recent ones to show.
bool can_be_judged(const Program& program, const TrackSeries& track, const Series& series,
                   std::size_t recent);

/// The lapses of all programs that are not retired. None has `fails_gate` set.
std::vector<Lapse> find_lapses(const Archive& archive, const std::vector<Program>& programs,
                               const std::vector<Presence>& presence, std::size_t recent);

}  // namespace gpukit
