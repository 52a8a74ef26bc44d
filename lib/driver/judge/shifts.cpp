// Tells the cuts in one series apart as steps and creep, and keeps those that matter.
#include "driver/judge/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// Whether a straight line through both levels is far likelier than a step between them.
bool is_slope(Logs logs, const Edge& edge, double noise) {
  const double slope = edge.rise() / (static_cast<double>(edge.runs.size()) / 2);
  const double middle = static_cast<double>(edge.runs.begin + edge.cut - 1) / 2;
  double gain = 0;
  for (std::size_t run = edge.runs.begin; run < edge.runs.end; ++run) {
    const double on_line = edge.before + slope * (static_cast<double>(run) - middle);
    gain += misfit_of(logs[run] - (run < edge.cut ? edge.before : edge.after), noise) -
            misfit_of(logs[run] - on_line, noise);
  }
  return gain > -std::log(false_alarm_rate);
}

Shift shift_at(Logs logs, const Edge& edge, double noise) {
  const std::size_t width = std::min(edge.cut - edge.runs.begin, edge.runs.end - edge.cut);
  const Edge near(logs, {edge.cut - width, edge.cut + width}, edge.cut);
  if (is_slope(logs, near, noise)) {
    return {edge, edge.before, edge.after, near.runs.begin + 1, near.runs.end - 1, true};
  }
  // Each level keeps a run.
  const std::vector<double> misfits = edge.misfits(logs, noise);
  const Whereabouts place({misfits.begin() + 1, misfits.end() - 1});
  const std::size_t origin = edge.runs.begin + 1;
  return {edge, edge.before, edge.after, origin + place.first, origin + place.last};
}

/// Creep goes on through several cuts, and steps that are each too small to matter add up.
bool continues(const Shift& earlier, const Shift& later, double threshold) {
  if (earlier.rise() * later.rise() <= 0) return false;
  return (earlier.is_creep && later.is_creep) ||
         std::max(std::abs(earlier.rise()), std::abs(later.rise())) <= threshold;
}

Shift joined_shift(const Shift& earlier, const Shift& later) {
  Shift sum{later.edge, earlier.before, later.after, earlier.first, later.last, true};
  for (const Shift* part : {&earlier, &later}) {
    if (!part->is_creep && part->rise() / sum.rise() >= dominant_share) {
      return {part->edge, sum.before, sum.after, part->first, part->last};
    }
  }
  return sum;
}

/// A shift is undone by a later level near the old one, or by newest runs that are plainly back.
void mark_undone(std::vector<Shift>& shifts, Logs logs, double noise, double threshold) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (auto shift = shifts.rbegin(); shift != shifts.rend(); ++shift) {
    lowest = std::min(lowest, shift->after);
    highest = std::max(highest, shift->after);
    const bool rose = shift->rise() > 0;
    const double lasting = rose ? lowest - shift->before : shift->before - highest;
    std::vector<double> newest(logs.end() - least_repeats, logs.end());
    for (double& value : newest) value = (rose ? 1 : -1) * (value - shift->before);
    const bool came_back = std::ranges::max(newest) < lasting / 2 &&
                           median(newest) < std::max(threshold, std::numbers::sqrt2 * noise);
    shift->holds = lasting > threshold && !came_back;
  }
}

}  // namespace

std::vector<Shift> shifts_of(Logs logs, const Cuts& cuts, double noise, double threshold) {
  std::vector<Shift> shifts;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const Shift shift = shift_at(logs, edge_at(logs, cuts, i), noise);
    if (!shifts.empty() && continues(shifts.back(), shift, threshold)) {
      shifts.back() = joined_shift(shifts.back(), shift);
    } else {
      shifts.push_back(shift);
    }
  }
  mark_undone(shifts, logs, noise, threshold);
  std::erase_if(shifts, [&](const Shift& shift) { return std::abs(shift.rise()) <= threshold; });
  return shifts;
}

}  // namespace gpukit
