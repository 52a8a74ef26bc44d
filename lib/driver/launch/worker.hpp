// The driver's handle on a worker: asks for cases, and survives whatever the process does.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "driver/launch/outcome_source.hpp"

namespace gpukit {

class Process;

struct WorkerOptions {
  std::string path;
  int threads = 0;  ///< 0 is the user's `OMP_NUM_THREADS`, or else one for each usable core.
  std::optional<int> device = {};
  std::string simd = {};        ///< Empty for the best target.
  double timeout_s = 300;       ///< For one request.
  bool echo = false;            ///< Pass on to stderr whatever the worker prints.
  std::size_t path_length = 0;  ///< See `padded_path`.
};

/// Starts the worker for its catalogue alone. If it cannot start, `worker.error` gives the cause.
Catalogue read_catalogue(const WorkerOptions& options);

/// Its process dies with the driver, however that ends. Use it from the main thread.
class Worker final : public OutcomeSource {
 public:
  explicit Worker(WorkerOptions options);
  ~Worker() override;

  bool start() override;
  Outcome run(const Request& request) override;
  void pause() override;
  std::string finish() override;
  [[nodiscard]] std::string command_for(const Request& request) const override;
  [[nodiscard]] std::string profile_command_for(const Request& request) const override;
  [[nodiscard]] const Catalogue& catalogue() const override { return catalogue_; }

 private:
  WorkerOptions options_;
  std::unique_ptr<Process> process_;
  Catalogue catalogue_;
  int failed_starts_ = 0;  ///< In a row.
};

}  // namespace gpukit
