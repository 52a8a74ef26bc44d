// A site's floors for bandwidth, and the results that miss them.
#pragma once

#include <vector>

#include "driver/documents/floors.hpp"
#include "driver/documents/report.hpp"
#include "gpukit/protocol/exit_code.hpp"

namespace gpukit {

/// A timed case with no memory traffic, such as an empty launch, has no bandwidth to hold.
bool has_no_traffic(const Result& result);

/// The highest floor that a result with a bandwidth meets: by its median, or by its mean time if
/// that is far longer.
double bandwidth_to_hold(const Result& result);

/// Holds each result to every floor that matches it, and names the floors that match nothing.
/// A case is listed under at most ten floors for each figure.
/// `run --expect` stores the answer in `Report::missed_expectations`, where every format shows it.
std::vector<MissedExpectation> check_expectations(const std::vector<Result>& results,
                                                  const std::vector<Floor>& floors,
                                                  bool allow_unchecked = false);

/// `regression` for a figure under its floor; `incomplete` for a floor that could not be checked.
ExitCode exit_code_of(const std::vector<MissedExpectation>& missed);

}  // namespace gpukit
