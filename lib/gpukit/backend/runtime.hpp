// Starts Kokkos, and offers each of its execution spaces as a `Device`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpukit/harness/device.hpp"

namespace gpukit {

struct RuntimeOptions {
  std::optional<int> threads;
  std::optional<int> device;
  std::optional<std::string> simd_target;
};

/// Kokkos starts once per process, so there can be only one.
class Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  WorkerInfo info() const;

  /// Throws `InputError`, which lists the backends, if there is none of this name.
  Device& device(const std::string& backend) const;

 private:
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace gpukit
