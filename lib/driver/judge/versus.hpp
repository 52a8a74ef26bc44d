// Ratios of times to a baseline along one axis, parameter or tag.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/report.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {

struct NamedReport {
  std::string file;
  Report report;
};

/// Of times, so above 1 is slower than the baseline. One round shows no interval.
struct TimeRatio {
  double value = 1;
  std::optional<Interval> interval;
};

struct VersusRow {
  std::string id;
  std::string baseline_id;
  std::string file;  ///< The first, if several runs were averaged.
  double time_s = 0;
  double baseline_s = 0;
  TimeRatio ratio;
  bool unchecked = false;
};

/// The cases with one value of the key.
struct VersusGroup {
  std::string value;
  TimeRatio mean;  ///< Geometric.
  std::vector<VersusRow> rows;
};

struct Versus {
  std::string key;
  std::string baseline;
  std::vector<std::string> files;
  std::vector<VersusGroup> groups;
  std::vector<Warning> warnings;  ///< The runs' own too.
  std::vector<std::string> caveats = {};
};

/// Throws `InputError`, saying what would do, if no case has this value or nothing pairs with one.
Versus versus_of(const std::vector<NamedReport>& reports, const std::string& key,
                 const std::string& baseline);

}  // namespace gpukit
