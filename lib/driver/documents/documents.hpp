// Reports, comparisons, fleets and histories as files.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/documents/fleet.hpp"
#include "driver/documents/history.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

/// Strict JSON, ending in a newline.
std::string to_json(const Report& report);
std::string to_json(const Comparison& comparison);
std::string to_json(const Fleet& fleet);
std::string to_json(const History& history);

/// For `list --json`: `{"workloads": [...]}`.
std::string to_json(const std::vector<WorkloadInfo>& workloads);

/// For `info --json`: as the `context` of a report.
std::string to_json(const Context& context);

using Document = std::variant<Report, Comparison, Fleet, History>;

/// Reads a file, or standard input for `-`, and tells its kind by its content. `FILE.partial` and
/// the JSON of Google Benchmark and nvbench give a `Report`. Throws `InputError`.
///
/// In a report that was read, ids are unique, only `passed` results have a timing, and all times
/// are finite and above zero. Every round has a sample, though a timing may have no rounds.
Document read_document(const std::string& path);

/// As `read_document`, for text in memory. `name` stands in messages.
Document parse_document(std::string text, const std::string& name);

/// As `read_document`, but any other kind of document is an `InputError`.
Report read_report(const std::string& path);

inline bool is_imported(const Context& context) {
  return context.command == CommandKind::gbench || context.command == CommandKind::nvbench;
}

}  // namespace gpukit
