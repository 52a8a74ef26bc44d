// The readers of other tools' files. Private to this folder.
#pragma once

#include "driver/documents/report.hpp"
#include "gpukit/io/json.hpp"

namespace gpukit {

Report report_from_gbench(const JsonObject& file);
Context context_from_gbench(const JsonObject& context);
Report report_from_nvbench(const JsonObject& file);

/// Benchmarks may share a name. The second one's id becomes `NAME#2`, and so on.
void number_repeated_ids(std::vector<Result>& results);

}  // namespace gpukit
