// The worker's command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/backend/runtime.hpp"

namespace gpukit {

struct WorkerOptions {
  bool help = false;
  std::optional<int> serve_descriptor;
  std::optional<std::string> case_id;
  RuntimeOptions runtime;
  Request request;  ///< For `--case`; its `spec` is still to be parsed.
};

extern const char* const worker_usage;

/// Throws `InputError`.
WorkerOptions parse_worker_options(const std::vector<std::string_view>& arguments);

}  // namespace gpukit
