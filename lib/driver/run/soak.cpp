// Checks randomly drawn cases until the time is up, and narrows down what fails.
#include "driver/run/soak.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "driver/launch/awake_clock.hpp"
#include "driver/plan/draw.hpp"
#include "driver/plan/shrink.hpp"
#include "driver/run/repeats.hpp"

namespace gpukit {
namespace {

/// How long each step may take, in seconds.
struct Pace {
  double draw;  ///< Its checks, so that slow kernels leave time for the others.
  double shrinking;
  double rating;
};
constexpr Pace soak_pace{.draw = 0.1, .shrinking = 15, .rating = 1};
constexpr Pace search_pace{.draw = 0.015, .shrinking = 2, .rating = 0.5};

/// Enough to tell always from often from seldom.
constexpr int checks_for_a_rate = 400;
constexpr int failures_for_a_rate = 8;
/// Each failure costs a process, and one release of Kokkos may fail dozens of rows.
constexpr int failures_for_a_rows_rate = 2;
/// A check of a row draws its arguments anew, so a small one may need several to fail again.
constexpr int checks_of_a_row = 12;

/// Threads that must share cores make a launch a hundred times slower. A batch of rows is then cut
/// short, so that it does not take the time of all the others.
constexpr double seconds_for_rows_on_threads = 0.2;
constexpr double unlimited = std::numeric_limits<double>::infinity();

/// So many batches in a row with every draw excluded mean that nothing is left to draw.
constexpr int most_empty_batches = 100;

/// A broken backend may fail every row of every table, and `validate` must still end.
constexpr double seconds_to_shrink_rows = 30;

std::vector<Result>::iterator find_result(Report& report, const std::string& id) {
  return std::ranges::find_if(report.results,
                              [&](const Result& result) { return result.spec.id == id; });
}

class Soaker {
 public:
  Soaker(const Plan& plan, const WorkerSet& workers, const RunOptions& options, double duration_s,
         DrawScope scope)
      : workers_(workers),
        options_(options),
        duration_s_(duration_s),
        pace_(scope == DrawScope::edges ? search_pace : soak_pace),
        drawer_(plan, workers.catalogues, scope),
        scheduler_(plan.settings, {std::bind_front(&WorkerSet::open, &workers),
                                   std::bind_front(&Soaker::show_progress, this), nullptr}) {
    for (const PlannedCase& planned : plan.cases) {
      Subject& subject = subject_of(planned.spec);
      if (!planned.unsupported.empty()) subject.sample = Measurement(planned).result;
    }
  }

  void run() {
    for (int empty = 0; !drawer_.is_empty() && empty < most_empty_batches;) {
      const bool is_owed = !drawer_.has_been_round();
      const auto goes_on = [&] {
        return !scheduler_.interrupted() && (is_owed || elapsed_s() < duration_s_);
      };
      if (!goes_on()) return;
      const std::vector<Draw> draws = drawer_.next_batch();
      empty = draws.empty() ? empty + 1 : 0;
      double seconds_left = is_owed ? unlimited : seconds_for(draws);
      auto next = draws.begin();
      const auto has_more = [&] { return next != draws.end() && seconds_left > 0 && goes_on(); };
      while (has_more()) {
        std::optional<Result> novelty;
        scheduler_.with_process([&] {
          while (!novelty && has_more()) {
            const double start_s = awake_seconds();
            novelty = check_draw(*next++);
            seconds_left -= awake_seconds() - start_s;
          }
        });
        if (novelty) findings_.push_back(narrowed(next[-1], std::move(*novelty)));
      }
    }
  }

  void hand_over(Report& report) {
    Soak& soak = report.soak.emplace(Soak{elapsed_s(), {}});
    std::set<std::string> ids;
    const auto add = [&](Result& result) {
      if (ids.insert(result.spec.id).second) report.results.push_back(std::move(result));
    };
    for (Result& finding : findings()) add(finding);
    for (auto& [key, subject] : subjects_) {
      soak.tallies.push_back(subject.tally);
      if (subject.sample) add(*subject.sample);
    }
    close_run(scheduler_, report);
  }

  /// To a report of listed cases. A failure takes the place of the same case's pass.
  void add_to(Report& report) {
    Soak& soak = report.soak ? *report.soak : report.soak.emplace();
    soak.duration_s += elapsed_s();
    for (const auto& [key, subject] : subjects_) soak.tallies.push_back(subject.tally);
    for (Result& finding : findings()) {
      const auto same = find_result(report, finding.spec.id);
      if (same == report.results.end()) {
        report.results.push_back(std::move(finding));
      } else if (same->status != Status::wrong) {
        *same = std::move(finding);
      }
    }
    close(report);
  }

  /// Puts a small case in the place of each of the plan's that failed, while there is time.
  void shrink_listed(const Plan& plan, Report& report) {
    for (const PlannedCase& planned : plan.cases) {
      if (scheduler_.interrupted() || elapsed_s() > duration_s_) break;
      const auto listed = find_result(report, planned.spec.id);
      Result small = narrowed({planned, plan.settings.seed}, *listed);
      const auto same = find_result(report, small.spec.id);
      if (same == listed || same == report.results.end()) *listed = std::move(small);
    }
    close(report);
  }

  [[nodiscard]] bool was_interrupted() const { return scheduler_.interrupted(); }

 private:
  void close(Report& report) const {
    const bool was_complete = report.complete;
    close_run(scheduler_, report);
    report.complete = report.complete && was_complete;
  }

  /// Of kinds that share a case the first is kept: a wrong result, a crash, then a known defect.
  std::vector<Result>& findings() {
    std::ranges::stable_sort(findings_, {}, [](const Result& finding) {
      return std::pair(finding.known_defect.has_value(), finding.status != Status::wrong);
    });
    return findings_;
  }

  /// A workload on a backend.
  struct Subject {
    SoakTally tally;
    std::optional<Result> sample;  ///< The first case that did not fail.
  };

  Subject& subject_of(const Case& spec) {
    const Subject fresh{{spec.workload, spec.backend}, {}};
    return subjects_.try_emplace({spec.backend, spec.workload}, fresh).first->second;
  }

  [[nodiscard]] double elapsed_s() const { return awake_seconds() - start_s_; }

  void show_progress(const Measurement& next) const {
    options_.show_progress(elapsed_s() / duration_s_, fmt::format("{} checks", checks_made_),
                           next.result.spec.id);
  }

  [[nodiscard]] bool is_row(const Draw& draw) const {
    return workload_of(draw.planned, workers_.catalogues).role == Role::table;
  }

  [[nodiscard]] double seconds_for(const std::vector<Draw>& batch) const {
    const auto is_on_threads = [&](const Draw& draw) {
      return is_row(draw) && draw.planned.spec.threads > 1;
    };
    return std::ranges::any_of(batch, is_on_threads) ? seconds_for_rows_on_threads : unlimited;
  }

  [[nodiscard]] RepeatLimits rate_limits(const Draw& draw) const {
    return is_row(draw) ? RepeatLimits{checks_of_a_row, failures_for_a_rows_rate, pace_.rating}
                        : RepeatLimits{checks_for_a_rate, failures_for_a_rate, pace_.rating};
  }

  /// Checks in the running process.
  Measurement check(const PlannedCase& planned, std::uint64_t seed, RepeatLimits limits) {
    Measurement measurement(planned);
    const double start_s = awake_seconds();
    scheduler_.ask(measurement, {.check = true, .seed = seed});
    limits.seconds -= awake_seconds() - start_s;
    repeat_checks(measurement, seed, limits, scheduler_, workers_);
    return measurement;
  }

  /// In a new process, as the printed command would. Nothing after an interrupt.
  std::optional<Measurement> check_afresh(const Draw& draw, const Case& spec, RepeatLimits limits) {
    PlannedCase planned = draw.planned;
    planned.spec = spec;
    std::optional<Measurement> measurement;
    scheduler_.with_process([&] { measurement = check(planned, draw.seed, limits); });
    return measurement;
  }

  /// What tells one finding from another. Further failures of a kind are only counted.
  [[nodiscard]] std::string kind_of(const Draw& draw, const Result& result) const {
    const Case& spec = result.spec;
    std::string subject = spec.workload;
    for (const ParamInfo& param : workload_of(draw.planned, workers_.catalogues).params) {
      if (param.meaning == ParamMeaning::operation && !result.known_defect)
        subject += ' ' + to_text(spec.params.at(param.name));
    }
    return fmt::format("{} {} {} {} {}", subject, spec.backend, name_of(spec.variant),
                       name_of(result.status),
                       result.known_defect ? result.known_defect->description : "");
  }

  /// Returns a failure if it is of a new kind.
  std::optional<Result> check_draw(const Draw& draw) {
    Measurement measurement = check(draw.planned, draw.seed, {draw.checks, 1, pace_.draw});
    Result& result = measurement.result;
    Subject& subject = subject_of(result.spec);
    if (result.checks && result.status != Status::unchecked) {
      ++subject.tally.cases;
      subject.tally.checks += result.checks->made;
      subject.tally.failed += result.checks->failed;
      checks_made_ += result.checks->made;
    }
    if (measurement.has_failed()) {
      if (!kinds_.insert(kind_of(draw, result)).second) return std::nullopt;
      failed_ids_.insert(result.spec.id);
      options_.on_result(result);
      return std::move(result);
    }
    const bool is_better = !subject.sample || (subject.sample->status == Status::unsupported &&
                                               result.status != Status::unsupported);
    if (is_better && !failed_ids_.contains(result.spec.id)) {
      options_.on_result(subject.sample.emplace(std::move(result)));
    }
    return std::nullopt;
  }

  /// A report has one result for a case, and a known defect must not share it with a new failure.
  [[nodiscard]] bool would_hide_or_be_hidden(const Result& failure, const Case& spec) const {
    return std::ranges::any_of(findings_, [&](const Result& other) {
      return other.spec.id == spec.id &&
             other.known_defect.has_value() != failure.known_defect.has_value();
    });
  }

  /// The smallest case that fails in the same way, and how often it does.
  Result narrowed(const Draw& draw, Result first) {
    if (first.status == Status::timed_out) return first;
    const auto is_alike = [&](const std::optional<Measurement>& other) {
      return other && kind_of(draw, other->result) == kind_of(draw, first);
    };
    std::optional<Measurement> rated = check_afresh(draw, first.spec, rate_limits(draw));
    if (!rated) return first;
    if (!is_alike(rated)) {
      const Checks again = rated->result.checks.value_or(Checks{});
      first.message += fmt::format(". In a new process it failed {} of {} checks{}", again.failed,
                                   again.made, place_of(draw, first.spec));
      first.reproduce = repeating_command(*rated, draw.seed, 100 * checks_for_a_rate, workers_);
      return first;
    }

    const Checks rate = *rated->result.checks;
    const auto checks = rate.failed == rate.made ? 1 : 3 * rate.made / rate.failed;
    const RepeatLimits tries{is_row(draw) ? checks_of_a_row : static_cast<int>(checks), 1,
                             pace_.rating / 2};
    const double end_s = awake_seconds() + pace_.shrinking;
    // A row's known defect ends the checks, so they start again from the next seed.
    Draw failing = draw;
    const auto fails_alike = [&](const Case& spec) {
      if (would_hide_or_be_hidden(first, spec)) return false;
      Draw next = draw;
      while (next.seed - draw.seed < checks_of_a_row && awake_seconds() < end_s) {
        const std::optional<Measurement> tried = check_afresh(next, spec, tries);
        if (is_alike(tried)) {
          failing = next;
          return true;
        }
        if (!tried || !is_row(draw) || !tried->result.known_defect) break;
        next.seed += tried->result.checks->made;
      }
      return false;
    };
    const Case smallest =
        shrink(first.spec, workload_of(draw.planned, workers_.catalogues), fails_alike);
    if (smallest != first.spec) {
      // A race may have been shrunk until it hardly ever shows.
      std::optional<Measurement> small = check_afresh(failing, smallest, rate_limits(draw));
      if (is_alike(small)) rated = std::move(small);
    }
    Result result = with_rates(rated->result.spec == first.spec ? draw : failing, *rated);
    if (result.spec.id != first.spec.id) result.message += ". It was drawn as " + first.spec.id;
    failed_ids_.insert(result.spec.id);
    options_.on_result(result);
    return result;
  }

  Result with_rates(const Draw& draw, const Measurement& rated) {
    Result result = rated.result;
    const Checks rate = *result.checks;
    if (rate.failed < rate.made) {
      result.reproduce = repeating_command(rated, draw.seed, 10 * checks_for_a_rate, workers_);
    }
    result.message += fmt::format(". It failed {} of {} checks{}", rate.failed, rate.made,
                                  place_of(draw, result.spec));
    for (const int threads : std::set<int, std::greater<>>{result.spec.threads - 1, 1}) {
      if (threads < 1 || threads >= result.spec.threads) continue;
      Case fewer = result.spec;
      fewer.threads = threads;
      fewer.id = case_id(fewer, workload_of(draw.planned, workers_.catalogues));
      const std::optional<Measurement> other = check_afresh(draw, fewer, rate_limits(draw));
      if (!other || !other->result.checks) continue;
      result.message += fmt::format(", {} of {} with {}", other->result.checks->failed,
                                    other->result.checks->made, threads);
    }
    return result;
  }

  [[nodiscard]] std::string place_of(const Draw& draw, const Case& spec) const {
    const BackendInfo& backend = backend_of(draw.planned, workers_.catalogues);
    if (backend.is_device()) {
      return fmt::format(" on device {} ({})", workers_.placement.device.value_or(0),
                         backend.device_name);
    }
    const int threads = std::max(spec.threads, 1);
    return fmt::format(" with {} thread{}", threads, threads == 1 ? "" : "s");
  }

  const WorkerSet& workers_;
  const RunOptions& options_;
  double duration_s_;
  Pace pace_;
  double start_s_ = awake_seconds();
  CaseDrawer drawer_;
  Scheduler scheduler_;
  std::map<std::pair<std::string, std::string>, Subject> subjects_;
  std::set<std::string> kinds_;
  std::set<std::string>
      failed_ids_;  ///< A later pass of one must not replace it in a partial report.
  std::vector<Result> findings_;
  std::int64_t checks_made_ = 0;
};

}  // namespace

void soak_plan(const Plan& plan, const WorkerSet& workers, const RunOptions& options,
               double duration_s, Report& report) {
  Soaker soaker(plan, workers, options, duration_s, DrawScope::all_axes);
  soaker.run();
  soaker.hand_over(report);
}

void search_plan(const Plan& plan, const WorkerSet& workers, RunOptions options,
                 double seconds_each, Report& report) {
  // A case that could not run, or has nothing to be checked against, is no place to start from.
  std::set<std::string> checked, failed;
  for (const Result& result : report.results) {
    if (result.status == Status::wrong || result.status == Status::crashed)
      failed.insert(result.spec.id);
    if (result.status == Status::passed || result.status == Status::wrong)
      checked.insert(result.spec.id);
  }
  std::map<std::string, Plan> by_workload;
  Plan failed_rows{plan.settings, {}, {}, {}};
  for (const PlannedCase& planned : plan.cases) {
    if (planned.fixed->is_one_case) continue;
    const WorkloadInfo& workload = workload_of(planned, workers.catalogues);
    if (workload.role == Role::table && failed.contains(planned.spec.id))
      failed_rows.cases.push_back(planned);
    if (!checked.contains(planned.spec.id) || !workload.is_searched) continue;
    Plan& own = by_workload[planned.spec.workload];
    own.settings = plan.settings;
    own.cases.push_back(planned);
  }

  if (!failed_rows.cases.empty()) {
    // The time may not last for all, and a known defect has least need of it.
    std::ranges::stable_partition(failed_rows.cases, [&](const PlannedCase& planned) {
      return !find_result(report, planned.spec.id)->known_defect;
    });
    // Each has been announced already.
    RunOptions silent = options;
    silent.on_result = [](const Result&) {};
    Soaker soaker(failed_rows, workers, silent, seconds_to_shrink_rows, DrawScope::edges);
    soaker.shrink_listed(failed_rows, report);
    if (soaker.was_interrupted()) return;
  }

  options.on_result = [announce = options.on_result](const Result& result) {
    if (!is_measured(result.status) && result.status != Status::unsupported) announce(result);
  };
  for (const auto& [name, own] : by_workload) {
    Soaker soaker(own, workers, options, seconds_each, DrawScope::edges);
    soaker.run();
    soaker.add_to(report);
    if (soaker.was_interrupted()) return;
  }
}

}  // namespace gpukit
