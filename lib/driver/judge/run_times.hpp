// The figures that stand for one case in one stored run.
#pragma once

#include <vector>

#include "driver/documents/report.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {

inline bool is_timed(const Result& result) { return is_measured(result.status) && result.timing; }

/// Results of an older release may not say what they were measured on.
inline bool inputs_differ(const Result& a, const Result& b) {
  return !a.inputs.empty() && !b.inputs.empty() && a.inputs != b.inputs;
}

/// The median of each round of a result; none if it was not timed.
std::vector<double> round_times(const Result& result);

/// The shortest time that samples of two rounds reached, since one process can be lucky. That of
/// the only round if there is one, and 0 if the result was not timed.
double best_time(const Result& result);

/// How many rounds a result had, also if its file only sums them up.
std::size_t round_count(const Result& result);

std::vector<double> round_means(const Timing& timing);

/// The greater of the mean of the rounds' medians, which a slow round raises, and the median of the
/// rounds' means, which recurring slow calls raise. One stalled sample raises neither.
double mean_time(const Result& result);

/// The logarithm of the median, with the error that the rounds or the summary show.
Estimate log_time_of(const Result& result);

/// Gives the timings of another tool's file the intervals that gpukit's own have.
void add_missing_intervals(Report& report);

}  // namespace gpukit
