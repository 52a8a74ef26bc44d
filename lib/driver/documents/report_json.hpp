// The pieces of a report's JSON that this folder's sources share.
#pragma once

#include <string>

#include "driver/documents/comparison.hpp"
#include "driver/documents/fleet.hpp"
#include "driver/documents/history.hpp"
#include "driver/documents/report.hpp"
#include "gpukit/io/json.hpp"

namespace gpukit {

Report report_from_json(const JsonValue& json);
Comparison comparison_from_json(const JsonValue& json);
Fleet fleet_from_json(const JsonValue& json);
History history_from_json(const JsonValue& json);

/// A partial report is `partial_head`, then a line for each result, then `partial_tail`. Each line
/// but the first starts with its comma, so the file can be cut after any line and closed again.
/// From the first case that comes a second time, the lines stand in the list `updates`, which
/// `partial_updates` opens in place of that comma.
std::string partial_head(const Report& report);
std::string partial_line(const Result& result);
inline constexpr std::string_view partial_start = R"({"schema_version":1,"complete":false,)";
inline constexpr std::string_view partial_updates = R"(],"updates":[)";
inline constexpr std::string_view partial_tail = "]}\n";

}  // namespace gpukit
