// The median and the mean of one timing, as floors and peers hold them.
#include "driver/judge/time_figures.hpp"

#include <algorithm>

#include "driver/stats/constants.hpp"
#include "driver/stats/statistics.hpp"
#include "driver/stats/timing.hpp"

namespace gpukit {
namespace {

TimeFigure figure_of_rounds(double seconds, std::vector<double> rounds) {
  std::ranges::sort(rounds);
  const auto interval = median_interval_of_sorted(rounds, interval_tail);
  const double low = interval ? interval->low : rounds.empty() ? seconds : rounds.front();
  return {log_time(seconds), log_time(std::min(low, seconds))};
}

}  // namespace

TimeFigure median_figure(const Timing& timing) {
  return figure_of_rounds(timing.median_s, round_medians(timing.rounds));
}

TimeFigure mean_figure(const Timing& timing) {
  std::vector<double> means;
  for (const Round& round : timing.rounds) {
    if (!round.samples_s.empty()) means.push_back(mean_of(round.samples_s));
  }
  if (means.empty()) return median_figure(timing);
  if (timing.summary) means = {timing.summary->mean_s};
  const double mean = std::max(mean_of(round_medians(timing.rounds)), median(means));
  return figure_of_rounds(mean, std::move(means));
}

}  // namespace gpukit
