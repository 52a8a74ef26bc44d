// Runs a plan: checks every case, and times them all in turn, round after round.
#include "gpukit/run/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <tuple>

#include "gpukit/launch/interrupt.hpp"
#include "gpukit/run/cache_levels.hpp"
#include "gpukit/run/ceilings.hpp"
#include "gpukit/run/measurement.hpp"

namespace gpukit {
namespace {

/// The cases that share a process in each round: one worker, backend and thread count.
struct Group {
  std::vector<Measurement*> cases;
  BackendInfo backend;  ///< As a process with this thread count describes it.
  Ceilings ceilings;
};

std::vector<Group> group_cases(std::vector<Measurement>& measurements) {
  std::vector<Group> groups;
  std::map<std::tuple<std::size_t, std::string, int>, std::size_t> group_of;
  for (Measurement& measurement : measurements) {
    if (!measurement.is_open()) continue;
    const Case& spec = measurement.result.spec;
    const auto [entry, is_new] =
        group_of.emplace(std::tuple(measurement.worker, spec.backend, spec.threads), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].cases.push_back(&measurement);
  }
  // Those that need a process to themselves go first, so that the rest can share the next.
  for (Group& group : groups) {
    std::stable_partition(
        group.cases.begin(), group.cases.end(),
        [](const Measurement* measurement) { return measurement->fresh_process; });
  }
  return groups;
}

/// A rough guess in seconds. Only its proportions matter, and only to the progress bar.
double expected_cost(const Case& spec, bool checked, double sampling_s) {
  auto bytes = static_cast<double>(size_of(spec.dtype));
  for (const std::int64_t extent : spec.shape) bytes *= static_cast<double>(extent);
  return 0.002 + sampling_s / 2 + bytes * (checked ? 4e-9 : 1e-9);
}

std::string dump_folder(const std::string& parent, std::string id) {
  std::replace(id.begin(), id.end(), '/', '_');
  return parent + '/' + id;
}

void flag_if_above_ceiling(Result& result) {
  if (result.ceiling_fraction <= suspect_ceiling_fraction) return;
  add_warning(result.warnings,
              {"above_ceiling",
               "Marked with `!`. The ceiling was measured too low, or the kernel moves fewer bytes "
               "than it is credited with."});
}

class Runner {
 public:
  Runner(const Plan& plan, const WorkerSet& workers, const RunOptions& options, Report& report)
      : settings_(plan.settings),
        workers_(workers),
        options_(options),
        report_(report),
        rounds_(options.timed ? plan.settings.rounds : 1),
        measurements_(plan.cases.begin(), plan.cases.end()),
        groups_(group_cases(measurements_)) {
    for (const Measurement& measurement : measurements_) {
      if (measurement.has_result()) options_.on_result(measurement.result);
      if (!measurement.is_open()) continue;
      total_cost_ += cost_of(measurement, true) + (rounds_ - 1) * cost_of(measurement, false);
    }
  }

  void run_rounds() {
    for (round_ = 1; round_ <= rounds_ || needs_more_time(); ++round_) {
      for (Group& group : groups_) run_group(group);
    }
  }

  void hand_over() {
    worker_.reset();
    std::vector<Result> failed_ceilings;
    for (Group& group : groups_) {
      for (Measurement* measurement : group.cases) {
        group.ceilings.rate(measurement->result);
        flag_if_above_ceiling(measurement->result);
      }
      for (Ceiling& ceiling : group.ceilings.measured()) {
        report_.ceilings.push_back(std::move(ceiling));
      }
      for (Result& result : group.ceilings.failures()) failed_ceilings.push_back(std::move(result));
    }
    for (Measurement& measurement : measurements_) {
      if (measurement.has_result()) report_.results.push_back(std::move(measurement.result));
    }
    for (Result& failure : failed_ceilings) add_failed_ceiling(std::move(failure));
  }

 private:
  /// How much of `min_duration` has passed.
  [[nodiscard]] double share_of_duration() const {
    if (!options_.timed || !settings_.min_duration_s) return 1;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    return elapsed.count() / *settings_.min_duration_s;
  }

  [[nodiscard]] bool needs_more_time() const {
    const auto is_open = [](const Measurement& measurement) { return measurement.is_open(); };
    return share_of_duration() < 1 && round_ <= most_rounds &&
           std::any_of(measurements_.begin(), measurements_.end(), is_open);
  }

  [[nodiscard]] double cost_of(const Measurement& measurement, bool checked) const {
    return expected_cost(measurement.result.spec, checked,
                         options_.timed ? settings_.sampling.budget_s : 0);
  }

  void run_group(Group& group) {
    for (Measurement* measurement : group.cases) {
      if (measurement->is_open()) run_case(*measurement, group);
      done_cost_ += cost_of(*measurement, round_ == 1);
    }
    if (options_.timed && settings_.ceilings) run_ceilings(group);
    end_process();
  }

  void run_case(Measurement& measurement, Group& group) {
    ask(measurement, round_ == 1, options_.timed);
    Result& result = measurement.result;
    if (round_ == 1 && result.execution) {
      for (const BackendInfo& backend : worker_->catalogue().worker.backends) {
        if (backend.name == result.spec.backend) group.backend = backend;
      }
      const bool cold = options_.timed && settings_.sampling.cache == CacheMode::cold;
      const bool crosses_bus = result.execution->traffic == Traffic::transfer;
      result.cache_level = cold || crosses_bus ? "memory"
                                               : cache_level_of(result.execution->working_set_bytes,
                                                                group.backend.caches);
    }
    group.ceilings.rate(result);
    options_.on_result(result);
    if (measurement.fresh_process && options_.timed) end_process();
  }

  void run_ceilings(Group& group) {
    const auto run = [this](Measurement& kernel, Ceilings::Step step) {
      ask(kernel, step == Ceilings::Step::check, step == Ceilings::Step::time);
    };
    if (round_ == 1) group.ceilings.prepare(group.cases, group.backend, workers_.catalogues, run);
    group.ceilings.run_round(run);
  }

  void ask(Measurement& measurement, bool check, bool time) {
    const Case& spec = measurement.result.spec;
    Request request;
    request.spec = spec;
    request.seed = settings_.seed;
    request.check = check;
    if (time) request.sampling = settings_.sampling;
    if (!options_.dump_dir.empty()) request.dump_dir = dump_folder(options_.dump_dir, spec.id);

    throw_if_interrupted();
    options_.on_start(std::min(done_cost_ / total_cost_, share_of_duration()), round_, spec.id);
    const WorkerOptions wanted = workers_.options_for(measurement.worker, spec.threads);
    if (worker_ && worker_->options().path != wanted.path) end_process();
    if (!worker_) worker_.emplace(wanted);
    measurement.add(worker_->run(request));
    if (!measurement.is_open() && measurement.result.status != Status::unsupported) {
      measurement.result.reproduce = reproduce_command(wanted, request);
    }
  }

  void end_process() {
    if (!worker_) return;
    if (const std::string trouble = worker_->finish(); !trouble.empty()) {
      add_warning(report_.context.warnings,
                  {"worker_exit", fmt::format("{}: {}", worker_->options().path, trouble)});
      report_.complete = false;
    }
    worker_.reset();
  }

  /// It fails the run as any case does. The plan may hold the same case, and ids stay unique.
  void add_failed_ceiling(Result failure) {
    std::erase_if(report_.results,
                  [&](const Result& result) { return result.spec.id == failure.spec.id; });
    report_.results.push_back(std::move(failure));
  }

  const Settings& settings_;
  const WorkerSet& workers_;
  const RunOptions& options_;
  Report& report_;
  int rounds_;
  int round_ = 0;
  std::vector<Measurement> measurements_;
  std::vector<Group> groups_;
  std::optional<Worker> worker_;  ///< Only one at a time: an idle one would disturb the timings.
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double total_cost_ = 0;
  double done_cost_ = 0;
};

}  // namespace

void run_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
              Report& report) {
  Runner runner(plan, workers, options, report);
  report.complete = true;
  try {
    runner.run_rounds();
  } catch (const Interrupted&) {
    report.complete = false;
    add_warning(report.context.warnings,
                {"interrupted",
                 "The run was interrupted. Cases that had not run are left out, "
                 "and the others have the rounds that they finished."});
  }
  runner.hand_over();
}

}  // namespace gpukit
