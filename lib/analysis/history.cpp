// Earlier runs of unchanged code, which show how far each case drifts from run to run.
#include "gpukit/analysis/history.hpp"

#include <algorithm>

#include "gpukit/analysis/statistics.hpp"
#include "gpukit/analysis/timing.hpp"

namespace gpukit {

void History::add(const Report& report) {
  for (const Result& result : report.results) {
    const std::vector<double> times = round_times(result);
    if (times.empty()) continue;
    times_[{result.spec.id, result.revision}].push_back({median(times), best_time(result)});
  }
}

std::vector<RunTimes> History::times_of(const Result& result) const {
  const auto found = times_.find({result.spec.id, result.revision});
  return found == times_.end() ? std::vector<RunTimes>() : found->second;
}

std::vector<double> round_times(const Result& result) {
  if (result.status != Status::passed || !result.timing) return {};
  std::vector<double> times = round_medians(result.timing->rounds);
  if (times.empty()) times.push_back(result.timing->median_s);
  return times;
}

double best_time(const Result& result) {
  if (result.status != Status::passed || !result.timing) return 0;
  std::vector<double> fastest;
  for (const Round& round : result.timing->rounds) {
    if (round.samples_s.empty()) continue;
    fastest.push_back(*std::min_element(round.samples_s.begin(), round.samples_s.end()));
  }
  if (fastest.size() < 2) return fastest.empty() ? result.timing->median_s : fastest.front();
  std::nth_element(fastest.begin(), fastest.begin() + 1, fastest.end());
  return fastest[1];
}

}  // namespace gpukit
