// A site's floors for bandwidth, and the results that miss them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/documents/floors.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

/// The floors that all the added results meet, one for each case with a bandwidth.
class ReachedFloors {
 public:
  /// The result may take `threshold` longer, and still meet its floor.
  void add(const Result& result, double threshold);
  [[nodiscard]] std::vector<Floor> floors() const;

 private:
  std::map<std::string, Floor> by_case_;
};

/// Holds each result to every floor that matches it, and names the floors that match nothing.
/// A case is listed under at most ten floors for each figure.
/// `run --expect` stores the answer in `Report::missed_expectations`, where every format shows it.
std::vector<MissedExpectation> check_expectations(const std::vector<Result>& results,
                                                  const std::vector<Floor>& floors,
                                                  bool allow_unchecked = false);

}  // namespace gpukit
