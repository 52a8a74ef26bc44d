// The figures that stand for one case in one stored run.
#pragma once

#include <vector>

#include "driver/documents/report.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {

/// In seconds.
struct RunTimes {
  double median_s = 0;
  double best_s = 0;
};

inline bool is_timed(const Result& result) { return is_measured(result.status) && result.timing; }

/// The median of each round of a result; none if it was not timed.
std::vector<double> round_times(const Result& result);

/// The shortest time that samples of two rounds reached, since one process can be lucky. That of
/// the only round if there is one, and 0 if the result was not timed.
double best_time(const Result& result);

/// The logarithm of the median, with the error that the rounds or the summary show.
Estimate log_time_of(const std::vector<double>& rounds);
Estimate log_time_of(const Result& result);

/// Gives the timings of another tool's file the intervals that gpukit's own have.
void add_missing_intervals(Report& report);

}  // namespace gpukit
