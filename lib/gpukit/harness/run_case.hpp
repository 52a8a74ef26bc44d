// Answers requests: checks a case, times it, and checks what the timed calls left.
#pragma once

#include <memory>

#include "gpukit/harness/registry.hpp"
#include "gpukit/harness/spare_memory.hpp"

namespace gpukit {

struct LoadedCase;

/// Holds what one request leaves for the next. It must not outlive the devices.
class CaseRunner {
 public:
  explicit CaseRunner(std::int64_t spare_bytes);
  ~CaseRunner();

  /// Whatever the workload throws becomes the outcome's status and message.
  Outcome run(const Workload& workload, const Request& request, Device& device);

 private:
  void load_and_run(const Workload& workload, const Request& request, Device& device,
                    Outcome& outcome);

  SpareMemory spare_;
  std::unique_ptr<LoadedCase> loaded_;
};

/// One request by itself.
Outcome run_case(const Workload& workload, const Request& request, Device& device);

}  // namespace gpukit
