// From flags to the runs that look at a foreign program's data, and are not timed.
#pragma once

#include <functional>

#include "command.hpp"
#include "driver/judge/data_verdict.hpp"
#include "driver/run/output_check.hpp"
#include "driver/run/side.hpp"
#include "driver/run/view_record.hpp"

namespace gpukit {

/// `--tolerance` and `--ignore-view`; with `is_ab`, `--no-check` and `--check-output` too.
std::vector<Option> data_options(bool is_ab);

class DataChecks {
 public:
  /// Throws `InputError`.
  explicit DataChecks(const Arguments& arguments);

  /// Empty if nothing is to be compared, or a side does not run at all.
  [[nodiscard]] std::function<DataVerdict()> of_pair(const Sides& sides,
                                                     const ShowProgress& show) const;

  /// Gives the report a result for each of the side's kernels, and for `total`.
  void validate(const Side& side, const ShowProgress& show, Report& report) const;

 private:
  [[nodiscard]] DataRules rules_showing(const ShowProgress& show) const;

  DataRules rules_;
  bool compares_views_;
  std::optional<std::regex> output_pattern_;
};

/// Adds bytes, bandwidth and ceilings to a Kokkos application's timed kernels.
void rate_kernels(const Arguments& arguments, const std::vector<Side>& sides,
                  const ShowProgress& show, Report& report);

}  // namespace gpukit
