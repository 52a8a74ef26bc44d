// The bytes that a Kokkos application's kernels move, and how near that is to the hardware's limit.
#include "driver/run/kernel_traffic.hpp"

#include <algorithm>
#include <deque>

#include "driver/run/cache_levels.hpp"
#include "driver/run/ceilings.hpp"
#include "driver/run/rounds.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

constexpr int ceiling_rounds = 3;

/// Ranks run at the same time, and so share the machine's bandwidth.
std::map<std::string, PageTraffic> traffic_by_id(const std::vector<RankTally>& ranks) {
  std::map<std::string, PageTraffic> sums;
  for (const RankTally& rank : ranks) {
    for (const auto& [id, slot] : rank.parts) {
      PageTraffic& sum = sums[id];
      for (const auto member :
           {&PageTraffic::read, &PageTraffic::written, &PageTraffic::updated, &PageTraffic::doubt,
            &PageTraffic::working_set, &PageTraffic::threads}) {
        sum.*member += slot.traffic.*member;
      }
    }
  }
  return sums;
}

/// As the kind of ceiling whose reads and writes are most like its own.
Execution execution_of(const PageTraffic& traffic) {
  Execution execution;
  execution.threads = static_cast<int>(std::clamp<std::uint64_t>(traffic.threads, 1, 1 << 16));
  execution.working_set_bytes = static_cast<std::int64_t>(traffic.working_set);
  execution.traffic = 8 * traffic.written < traffic.read   ? Traffic::read
                      : 8 * traffic.read < traffic.written ? Traffic::write
                                                           : Traffic::mixed;
  if (execution.traffic != Traffic::mixed) return execution;
  execution.mix = 2 * traffic.updated > traffic.written    ? Mix::update
                  : 2 * traffic.read > 3 * traffic.written ? Mix::triad
                                                           : Mix::copy;
  return execution;
}

/// A backend on the host that can run so many threads.
std::optional<BackendInfo> host_backend(const WorkerSet& workers, int threads) {
  std::optional<BackendInfo> found;
  for (const Catalogue& catalogue : workers.catalogues) {
    for (const BackendInfo& backend : catalogue.worker.backends) {
      if (backend.is_device() || (threads > 1 && !backend.takes_threads)) continue;
      if (!found || (threads == 1 && !backend.takes_threads)) found = backend;
    }
  }
  if (found) {
    found->concurrency = threads;
    found->caches = host_caches(threads);
  }
  return found;
}

void rate_on_threads(const std::vector<Result*>& results, const BackendInfo& backend,
                     const WorkerSet& workers, Scheduler& scheduler, Report& report) {
  // Each stands for a kernel, as a case of that backend.
  std::deque<Measurement> stand_ins;
  std::vector<Measurement*> cases;
  for (const Result* result : results) {
    Measurement& stand_in = stand_ins.emplace_back(PlannedCase{});
    stand_in.result = *result;
    stand_in.result.spec.backend = backend.name;
    stand_in.result.spec.threads = backend.takes_threads ? backend.concurrency : 0;
    cases.push_back(&stand_in);
  }
  Ceilings ceilings;
  const auto run = [&](Measurement& kernel, Ceilings::Step step) {
    scheduler.ask(kernel, {step == Ceilings::Step::check, step == Ceilings::Step::time});
  };
  for (int round = 0; round < ceiling_rounds; ++round) {
    scheduler.with_process([&] {
      if (round == 0) ceilings.prepare(cases, backend, workers.catalogues, run);
      ceilings.run_round(run);
    });
  }
  for (Result* result : results) {
    ceilings.rate(*result);
    if (const auto doubt = ceilings.doubt_about(*result)) add_warning(result->warnings, *doubt);
  }
  ceilings.add_to(report);
  for (const Result& failure : ceilings.failures()) {
    add_warning(report.context.warnings, {"no_ceiling", failure.spec.id + ": " + failure.message});
  }
}

}  // namespace

void add_kernel_bytes(const KokkosProgram& program, Report& report) {
  const Inspected counted = program.inspect({.errand = Errand::count_bytes});
  if (counted.failure) {
    add_warning(report.context.warnings,
                {"no_bytes", std::string("While its kernels' bytes were counted, the program ") +
                                 counted.failure->what()});
  }
  for (const auto& [id, traffic] : traffic_by_id(counted.ranks)) {
    const auto result = std::ranges::find(report.results, id + program.options().id_suffix,
                                          [](const Result& each) { return each.spec.id; });
    const auto bytes = static_cast<double>(traffic.read + traffic.written);
    if (result == report.results.end() || !result->timing || bytes == 0 ||
        static_cast<double>(traffic.doubt) > most_byte_doubt * bytes) {
      continue;
    }
    result->bytes = static_cast<std::int64_t>(bytes);
    result->bytes_per_second = bytes / result->timing->median_s;
    result->execution = execution_of(traffic);
    result->cache_level = cache_level_of(result->execution->working_set_bytes,
                                         host_caches(result->execution->threads));
  }
}

void add_kernel_ceilings(const WorkerSet& workers, const Settings& settings, Report& report) {
  std::map<int, std::vector<Result*>> by_threads;
  for (Result& result : report.results) {
    if (!result.execution || result.is_trifle) continue;
    by_threads[std::min(result.execution->threads, usable_thread_count())].push_back(&result);
  }
  Scheduler scheduler(settings,
                      {std::bind_front(&WorkerSet::open, &workers), [](const Measurement&) {}, {}});
  for (const auto& [threads, results] : by_threads) {
    if (const std::optional<BackendInfo> backend = host_backend(workers, threads)) {
      rate_on_threads(results, *backend, workers, scheduler, report);
    } else {
      add_warning(
          report.context.warnings,
          {"no_ceiling", "No worker can measure the ceilings on " + std::to_string(threads) +
                             " of the host's threads. Name one with --worker."});
    }
  }
  if (scheduler.interrupted()) close_run(scheduler, report);
}

}  // namespace gpukit
