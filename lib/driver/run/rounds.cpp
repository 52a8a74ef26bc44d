// Runs a plan: checks every case, and times them all in turn, round after round.
#include "driver/run/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/launch/awake_clock.hpp"
#include "driver/run/cache_levels.hpp"
#include "driver/run/ceilings.hpp"
#include "driver/run/repeats.hpp"

namespace gpukit {
namespace {

/// A rough guess in seconds. Only its proportions matter, and only to the progress bar.
double expected_cost(const Case& spec, bool checked, double sampling_s) {
  auto bytes = static_cast<double>(size_of(spec.dtype));
  for (const std::int64_t extent : spec.shape) bytes *= static_cast<double>(extent);
  return 0.002 + sampling_s / 2 + bytes * (checked ? 4e-9 : 1e-9);
}

class Runner {
 public:
  Runner(const Plan& plan, const WorkerSet& workers, const RunOptions& options)
      : settings_(plan.settings),
        workers_(workers),
        options_(options),
        rounds_(options.timed ? plan.settings.rounds : 1),
        measurements_(plan.cases.begin(), plan.cases.end()),
        scheduler_(settings_,
                   {options.open_source ? options.open_source
                                        : std::bind_front(&WorkerSet::open, &workers),
                    std::bind_front(&Runner::show_progress, this),
                    std::bind_front(&Runner::take_outcome, this),
                    std::bind_front(&Runner::run_ceilings, this)},
                   options.dump_dir) {
    std::vector<CaseSides> cases;
    for (Measurement& measurement : measurements_) {
      if (measurement.has_result()) options_.on_result(measurement.result);
      if (!measurement.is_open()) continue;
      total_cost_ += cost_of(measurement, true) + (rounds_ - 1) * cost_of(measurement, false);
      cases.push_back({&measurement});
    }
    groups_ = group_by_process(std::move(cases));
    backends_.resize(groups_.size());
    ceilings_.resize(groups_.size());
  }

  void run_rounds() {
    for (round_ = 1; !scheduler_.interrupted() && (round_ <= rounds_ || needs_more_time());
         ++round_) {
      scheduler_.run_round(groups_, {.check = round_ == 1, .time = options_.timed});
    }
  }

  void hand_over(Report& report) {
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (const CaseSides& sides : groups_[group]) {
        Result& result = sides.front()->result;
        ceilings_[group].rate(result);
        if (const auto doubt = ceilings_[group].doubt_about(result)) {
          add_warning(result.warnings, *doubt);
        }
      }
      ceilings_[group].add_to(report);
    }
    for (Measurement& measurement : measurements_) {
      if (measurement.has_result()) report.results.push_back(std::move(measurement).conclude());
    }
    // A ceiling fails the run as any case does. The plan may hold the same case; ids stay unique.
    for (const Ceilings& ceilings : ceilings_) {
      for (Result failure : ceilings.failures()) {
        std::erase_if(report.results,
                      [&](const Result& result) { return result.spec.id == failure.spec.id; });
        report.results.push_back(std::move(failure));
      }
    }
    close_run(scheduler_, report);
  }

 private:
  /// How much of `min_duration` has passed.
  [[nodiscard]] double share_of_duration() const {
    if (!options_.timed || !settings_.min_duration_s) return 1;
    return (awake_seconds() - start_s_) / *settings_.min_duration_s;
  }

  [[nodiscard]] bool needs_more_time() const {
    return share_of_duration() < 1 && round_ <= most_rounds &&
           std::any_of(measurements_.begin(), measurements_.end(),
                       std::mem_fn(&Measurement::is_open));
  }

  [[nodiscard]] double cost_of(const Measurement& measurement, bool checked) const {
    return expected_cost(measurement.result.spec, checked,
                         options_.timed ? settings_.sampling.budget_s : 0);
  }

  void show_progress(const Measurement& next) const {
    std::string stage = options_.timed ? fmt::format("round {}", round_) : "checking";
    if (options_.timed && !settings_.min_duration_s) stage += fmt::format(" of {}", rounds_);
    options_.show_progress(std::min(done_cost_ / total_cost_, share_of_duration()), stage,
                           next.result.spec.id);
  }

  void take_outcome(std::size_t group, Measurement& measurement, const OutcomeSource& source) {
    Result& result = measurement.result;
    if (const int checks = std::max(settings_.repeat, measurement.least_checks);
        !options_.timed && checks > 1) {
      repeat_checks(measurement, settings_.seed, {checks}, scheduler_, workers_);
    }
    if (round_ == 1 && result.execution) {
      for (const BackendInfo& backend : source.catalogue().worker.backends) {
        if (backend.name == result.spec.backend) backends_[group] = backend;
      }
      const bool cold = options_.timed && settings_.sampling.cache == CacheMode::cold;
      const bool crosses_bus = result.execution->traffic == Traffic::transfer;
      result.cache_level = cold || crosses_bus ? "memory"
                                               : cache_level_of(result.execution->working_set_bytes,
                                                                backends_[group].caches);
    }
    done_cost_ += cost_of(measurement, round_ == 1);
    const int rounds_spared = measurement.is_open() ? 0 : std::max(rounds_ - round_, 0);
    done_cost_ += rounds_spared * cost_of(measurement, false);
    ceilings_[group].rate(result);
    options_.on_result(result);
  }

  void run_ceilings(std::size_t group) {
    if (!options_.timed || !settings_.ceilings) return;
    const auto run = [this](Measurement& kernel, Ceilings::Step step) {
      scheduler_.ask(kernel, {step == Ceilings::Step::check, step == Ceilings::Step::time});
    };
    if (round_ == 1) {
      std::vector<Measurement*> cases;
      for (const CaseSides& sides : groups_[group]) cases.push_back(sides.front());
      ceilings_[group].prepare(cases, backends_[group], workers_.catalogues, run);
    }
    ceilings_[group].run_round(run);
  }

  const Settings& settings_;
  const WorkerSet& workers_;
  const RunOptions& options_;
  int rounds_;
  int round_ = 0;
  std::vector<Measurement> measurements_;
  Scheduler scheduler_;
  std::vector<ProcessGroup> groups_;
  std::vector<BackendInfo> backends_;  ///< Of each group, as its own process describes it.
  std::vector<Ceilings> ceilings_;     ///< Of each group.
  double start_s_ = awake_seconds();
  double total_cost_ = 0;
  double done_cost_ = 0;
};

}  // namespace

void close_run(const Scheduler& scheduler, Report& report) {
  std::vector<Warning>& warnings = report.context.warnings;
  if (!scheduler.bad_exit().empty()) warnings.push_back({"worker_exit", scheduler.bad_exit()});
  if (scheduler.interrupted()) {
    warnings.push_back({"interrupted",
                        "The run was interrupted. Cases that had not run are left out, "
                        "and the others have the rounds that they finished."});
  }
  report.complete = !scheduler.interrupted() && scheduler.bad_exit().empty();
}

void run_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
              Report& report) {
  Runner runner(plan, workers, options);
  runner.run_rounds();
  runner.hand_over(report);
}

}  // namespace gpukit
