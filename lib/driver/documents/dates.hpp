// The dates of runs and commits.
#pragma once

#include <optional>
#include <string>

namespace gpukit {

/// Since 1970. It reads ISO 8601, also with slashes or without a time, and each of Git's formats
/// that holds a full time. A date without a zone is in UTC.
std::optional<double> seconds_of_date(const std::string& date);

/// Throws `InputError` unless the date is empty or can be read.
void check_commit_date(const std::string& date);

}  // namespace gpukit
