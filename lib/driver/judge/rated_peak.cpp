// Holds a GPU to the bandwidth that its maker rates it at.
#include "driver/judge/rated_peak.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpukit {
namespace {

/// The best, since some healthy cards write much more slowly than they read.
const Ceiling* best_beyond_caches(const Report& report, const BackendInfo& gpu) {
  const Ceiling* best = nullptr;
  for (const Ceiling& ceiling : report.ceilings) {
    if (ceiling.backend != gpu.name || !ceiling.peak_fraction ||
        !is_beyond_caches(ceiling.working_set_bytes, gpu.caches)) {
      continue;
    }
    if (best == nullptr || ceiling.peak_fraction > best->peak_fraction) best = &ceiling;
  }
  return best;
}

void hold_gpu_to_peak(Report& report, const BackendInfo& gpu, double least_fraction) {
  if (!gpu.peak_bytes_per_second) {
    report.context.warnings.push_back(
        {"no_rated_peak", fmt::format("The backend {} states no rated peak, so min_peak_fraction "
                                      "does not apply. Give it floors with --expect.",
                                      gpu.name)});
    return;
  }
  const std::string cases = "ceiling.*/" + gpu.name + "/*";
  const Ceiling* best = best_beyond_caches(report, gpu);
  if (best == nullptr) {
    report.missed_expectations.push_back(
        {cases, "", false,
         "The card cannot be held to its rated peak, since no ceiling was measured in its memory "
         "at 4 times its cache. Run such a case with ceilings, or give --min-peak-fraction 0."});
  } else if (best->peak_fraction < least_fraction) {
    report.missed_expectations.push_back(
        {cases, best->case_id, true,
         fmt::format("The card's best bandwidth is {:.4g} GB/s. That is {:.1f}% of its rated peak "
                     "of {:.4g} GB/s, under the floor of {:.4g}%.",
                     best->bytes_per_second * 1e-9, *best->peak_fraction * 100,
                     *gpu.peak_bytes_per_second * 1e-9, least_fraction * 100)});
  }
}

}  // namespace

void hold_to_rated_peak(Report& report, double least_fraction) {
  if (least_fraction <= 0) return;
  std::set<std::string> unjudged;
  for (const Result& result : report.results) {
    if (result.timing) unjudged.insert(result.spec.backend);
  }
  for (const WorkerInfo& worker : report.context.workers) {
    for (const BackendInfo& backend : worker.backends) {
      if (backend.is_gpu && unjudged.erase(backend.name) > 0) {
        hold_gpu_to_peak(report, backend, least_fraction);
      }
    }
  }
}

}  // namespace gpukit
