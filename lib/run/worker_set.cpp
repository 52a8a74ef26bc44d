// The workers of one run: what they offer, and how to start them.
#include "gpukit/run/worker_set.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool offers_gpu(const Catalogue& catalogue) {
  const std::vector<BackendInfo>& backends = catalogue.worker.backends;
  return std::any_of(backends.begin(), backends.end(),
                     [](const BackendInfo& backend) { return backend.is_gpu; });
}

std::string simd_target_of_all(const WorkerSet& workers, std::string name) {
  for (const Catalogue& catalogue : workers.catalogues) {
    if (!catalogue.worker.error.empty()) continue;
    const std::vector<std::string>& targets = catalogue.worker.simd_targets;
    name = targets[at_place("--simd", [&] { return index_of_name("SIMD target", name, targets); })];
  }
  return name;
}

void choose_device(WorkerSet& workers, std::optional<int> asked) {
  const int count = workers.device_count();
  JobPlacement& placement = workers.placement;
  const std::optional<Rank>& rank = placement.rank;
  placement.device = asked;
  placement.device_is_own =
      !asked && (count == 0 || (rank && rank->local_size && *rank->local_size <= count));
  if (count == 0 || !(asked || rank)) return;
  if (asked && *asked >= count) {
    throw InputError(
        fmt::format("--device: there is no device {}. Accepted: 0 to {}", *asked, count - 1));
  }
  if (!asked) placement.device = rank->local_rank % count;

  // The catalogue names the card, so it must come from the one that will be used.
  for (std::size_t i = 0; i < workers.catalogues.size(); ++i) {
    if (offers_gpu(workers.catalogues[i])) {
      workers.catalogues[i] = read_catalogue(workers.options_for(i, 0));
    }
  }
}

}  // namespace

WorkerOptions WorkerSet::options_for(std::size_t worker, int threads) const {
  WorkerOptions options = shared;
  options.path = catalogues[worker].worker.path;
  options.threads = threads;
  options.device = offers_gpu(catalogues[worker]) ? placement.device : std::nullopt;
  return options;
}

std::unique_ptr<OutcomeSource> WorkerSet::open(const Measurement& measurement) const {
  return std::make_unique<Worker>(options_for(measurement.worker, measurement.result.spec.threads));
}

int WorkerSet::device_count() const {
  int count = 0;
  for (const Catalogue& catalogue : catalogues) {
    for (const BackendInfo& backend : catalogue.worker.backends) {
      if (backend.is_gpu) count = std::max({count, backend.device_count, 1});
    }
  }
  return count;
}

WorkerSet open_workers(const std::vector<std::string>& paths, const WorkerOptions& shared,
                       const JobPlacement& placement) {
  WorkerSet workers{{}, shared, placement};
  for (const std::string& path : paths) {
    // Without the device and the target, which would be a failure to start if they were wrong.
    workers.catalogues.push_back(
        read_catalogue({.path = path, .timeout_s = shared.timeout_s, .echo = shared.echo}));
  }
  if (!shared.simd.empty()) workers.shared.simd = simd_target_of_all(workers, shared.simd);
  choose_device(workers, shared.device);
  return workers;
}

std::vector<std::string> start_failures(const WorkerSet& workers) {
  std::vector<std::string> failures;
  for (const Catalogue& catalogue : workers.catalogues) {
    const WorkerInfo& worker = catalogue.worker;
    if (worker.error.empty()) continue;
    failures.push_back(fmt::format("the worker {} cannot start: {}", worker.path, worker.error));
  }
  return failures;
}

}  // namespace gpukit
