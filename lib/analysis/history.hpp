// Earlier runs of unchanged code, which show how far each case drifts from run to run.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "gpukit/documents/report.hpp"

namespace gpukit {

/// What one run says of one case, in seconds.
struct RunTimes {
  double median_s = 0;
  double best_s = 0;
};

/// Keeps two times for each case of each run, so that the reports need not stay in memory.
class History {
 public:
  void add(const Report& report);

  /// The earlier runs of this case at this revision.
  [[nodiscard]] std::vector<RunTimes> times_of(const Result& result) const;

 private:
  std::map<std::pair<std::string, int>, std::vector<RunTimes>> times_;
};

/// The median of each round of a result; none if it was not timed.
std::vector<double> round_times(const Result& result);

/// The shortest time that samples of two rounds reached, since one process can be lucky. That of
/// the only round if there is one, and 0 if the result was not timed.
double best_time(const Result& result);

}  // namespace gpukit
