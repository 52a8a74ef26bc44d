// The workers of one run: what they offer, and how to start them.
#include "driver/run/worker_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

bool offers_device(const Catalogue& catalogue) {
  const std::vector<BackendInfo>& backends = catalogue.worker.backends;
  return std::any_of(backends.begin(), backends.end(),
                     [](const BackendInfo& backend) { return backend.is_device(); });
}

std::string simd_target_of_all(const WorkerSet& workers, std::string name) {
  for (const Catalogue& catalogue : workers.catalogues) {
    if (!catalogue.worker.error.empty()) continue;
    const std::vector<std::string>& targets = catalogue.worker.simd_targets;
    name = targets[at_place("--simd", [&] { return index_of_name("SIMD target", name, targets); })];
  }
  return name;
}

std::vector<std::string> cards_of(const WorkerSet& workers) {
  for (const Catalogue& catalogue : workers.catalogues) {
    for (const BackendInfo& backend : catalogue.worker.backends) {
      if (backend.is_device()) return backend.visible_uuids;
    }
  }
  return {};
}

std::optional<int> device_asked_for(std::optional<int> by_flag, int count) {
  const char* const variable = "KOKKOS_DEVICE_ID";
  const char* const by_variable = std::getenv(variable);
  if (count == 0 || (!by_flag && by_variable == nullptr)) return by_flag;
  const auto asked =
      by_flag ? *by_flag
              : at_place(variable, [&] { return parse_integer(by_variable, 0, 1 << 20); });
  if (asked < count) return static_cast<int>(asked);
  throw InputError(fmt::format("{}: there is no device {}. Accepted: 0 to {}",
                               by_flag ? "--device" : variable, asked, count - 1));
}

void choose_device(WorkerSet& workers) {
  const WorkerOptions& options = workers.shared;
  take_device(workers.placement, cards_of(workers),
              device_asked_for(options.device, workers.device_count()), options.timeout_s);
  if (!workers.placement.device) return;

  // The catalogue names the card, so it must come from the one that will be used.
  for (std::size_t i = 0; i < workers.catalogues.size(); ++i) {
    if (offers_device(workers.catalogues[i])) {
      workers.catalogues[i] = read_catalogue(workers.options_for(i, 0));
    }
  }
}

}  // namespace

WorkerOptions WorkerSet::options_for(std::size_t worker, int threads) const {
  WorkerOptions options = shared;
  options.path = catalogues[worker].worker.path;
  options.threads = threads;
  options.device = offers_device(catalogues[worker]) ? placement.device : std::nullopt;
  return options;
}

std::unique_ptr<OutcomeSource> WorkerSet::open(const Measurement& measurement) const {
  return std::make_unique<Worker>(options_for(measurement.worker, measurement.result.spec.threads));
}

int WorkerSet::device_count() const {
  int count = 0;
  for (const Catalogue& catalogue : catalogues) {
    for (const BackendInfo& backend : catalogue.worker.backends) {
      if (backend.is_device()) count = std::max({count, backend.device_count, 1});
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
  choose_device(workers);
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
