// The worker's command line.
#pragma once

#include <optional>
#include <string>

#include "gpukit/backend/runtime.hpp"

namespace gpukit {

struct WorkerOptions {
  std::string help;  ///< The text, if it was asked for.
  std::optional<int> serve_descriptor;
  std::optional<std::string> case_id;
  RuntimeOptions runtime;
  Request request;  ///< For `--case`; its `spec` is still to be parsed.
};

/// Throws `InputError`.
WorkerOptions parse_worker_options(int count, const char* const* arguments);

}  // namespace gpukit
