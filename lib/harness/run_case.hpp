// Answers one request: checks a case, times it, and checks it again.
#pragma once

#include "gpukit/harness/registry.hpp"

namespace gpukit {

/// Whatever the workload throws becomes the outcome's status and message.
Outcome run_case(const Workload& workload, const Request& request, Device& device);

}  // namespace gpukit
