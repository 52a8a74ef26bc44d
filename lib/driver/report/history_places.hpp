// Says in words where in a history something happened.
#pragma once

#include <string>

#include "driver/documents/history.hpp"

namespace gpukit {

std::string day_of(const std::string& date);

/// The commit and the file.
std::string run_text(const std::string& file, const std::string& commit);

/// For a column: the commit, else the end of the file's name, where names differ.
std::string run_name(const std::string& file, const std::string& commit);
std::string range_name(const Place& place);

/// The likeliest commit or run of a step's range. Empty for creep, and where there is no range.
std::string likeliest_name(const Change& change);

/// A subject would blame one commit, so a range has none.
std::string place_subject(const Place& place);
std::string place_title(const Place& place);

std::string also_changed_text(const Place& place);

/// A line for each end of the range, and one for what else changed.
std::string place_text(const Place& place, bool is_slower, ChangeKind kind);

/// What to do about a change that fails the job.
std::string advice_text(const Change& change);

}  // namespace gpukit
