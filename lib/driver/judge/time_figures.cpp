// The median and the mean of one timing, as floors and peers hold them.
#include "driver/judge/time_figures.hpp"

#include <algorithm>

#include "driver/judge/run_times.hpp"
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

TimeFigure mean_figure(const Result& result) {
  return figure_of_rounds(mean_time(result), round_means(*result.timing));
}

}  // namespace gpukit
