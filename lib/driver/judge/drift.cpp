// Judges runs that were not made in alternation, allowing for the drift between them.
#include "driver/judge/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/judge/verdict.hpp"
#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// What the rest of a suite is worth as evidence of one case's noise, at most.
constexpr double max_borrowed_freedom = 8;

/// Of the logarithm of new time over old. No degrees of freedom means that it is unknown.
struct Variance {
  double value = 0;
  double degrees_of_freedom = 0;
};

/// The sampling error of both runs.
Variance variance_within_runs(const UnpairedCase& unpaired) {
  if (rounds_of(unpaired) < min_gate_rounds) return {};
  const Estimate before = unpaired.old_summary.value_or(log_time_of(unpaired.old_rounds));
  const Estimate after = unpaired.new_summary.value_or(log_time_of(unpaired.new_rounds));
  // The same machine is as noisy for one run as for the other, so their freedom adds up.
  return {std::pow(before.standard_error, 2) + std::pow(after.standard_error, 2),
          2 * std::min(before.degrees_of_freedom, after.degrees_of_freedom)};
}

/// The logarithms of one kind of time, for the old run and those before it.
std::vector<double> baseline_logs(const UnpairedCase& unpaired, double RunTimes::*time) {
  std::vector<RunTimes> runs = unpaired.earlier_runs;
  if (!unpaired.old_rounds.empty())
    runs.push_back({median(unpaired.old_rounds), unpaired.old_best_s});
  std::vector<double> logs;
  logs.reserve(runs.size());
  for (const RunTimes& run : runs) logs.push_back(log_time(run.*time));
  return logs;
}

/// Twice the variance of one run. Nothing is trimmed: the rare bad run is what raises false alarms.
Variance variance_between_runs(const std::vector<double>& runs) {
  if (runs.size() < 2) return {};
  const Estimate mean = trimmed_mean(runs, 0);
  return {2 * static_cast<double>(runs.size()) * std::pow(mean.standard_error, 2),
          mean.degrees_of_freedom};
}

/// A variance from few values is more often too low than too high. This scales it by Wilson and
/// Hilferty's median of the chi-squared distribution.
double median_unbiased(const Variance& variance) {
  return variance.value / std::pow(1 - 2 / (9 * variance.degrees_of_freedom), 3);
}

/// A few values can agree by luck. So no case counts as quieter than the suite's median case, and
/// in return each may lean on the others for degrees of freedom.
std::vector<Variance> moderated(std::vector<Variance> variances) {
  std::vector<double> known;
  for (const Variance& variance : variances) {
    if (variance.degrees_of_freedom > 0) known.push_back(median_unbiased(variance));
  }
  if (known.size() < 2) return variances;
  const double typical = median(known);
  const double borrowed = std::min(max_borrowed_freedom, static_cast<double>(known.size() - 1));
  for (Variance& variance : variances) {
    if (variance.degrees_of_freedom == 0) continue;
    variance = {std::max(variance.value, typical), variance.degrees_of_freedom + borrowed};
  }
  return variances;
}

/// The spread between runs holds their sampling error too, so the larger of the two stands for
/// both.
Variance governing_variance(const Variance& within, const Variance& between) {
  if (within.degrees_of_freedom == 0) return between;
  return between.value > within.value ? between : within;
}

Estimate estimate_of(double change, const Variance& variance) {
  return {change, std::sqrt(variance.value), variance.degrees_of_freedom};
}

/// Best times are the steadier on a busy machine, unless the history says otherwise.
double RunTimes::*steadier_time(const std::vector<UnpairedCase>& cases, double assumed_drift) {
  if (is_quiet_machine(assumed_drift)) return &RunTimes::median_s;
  const auto spread = [](const UnpairedCase& unpaired, double RunTimes::*time) {
    return variance_between_runs(baseline_logs(unpaired, time)).value;
  };
  int votes_for_medians = 0;
  for (const UnpairedCase& unpaired : cases) {
    if (unpaired.earlier_runs.size() + 1 < min_gate_rounds) continue;
    votes_for_medians +=
        spread(unpaired, &RunTimes::median_s) < spread(unpaired, &RunTimes::best_s) ? 1 : -1;
  }
  return votes_for_medians > 0 ? &RunTimes::median_s : &RunTimes::best_s;
}

/// What is known of one case's noise.
struct CaseNoise {
  Variance within;
  Variance between;
  double RunTimes::*steadier;  ///< The kind of time that `between` is of.
};

/// A busy spell can cover most of a run and move its median, but it only ever adds time, and seldom
/// to every sample. So a verdict on the medians stands only if the best times agree with it.
void check_against_best(ComparedCase& judged, double change, double best_change, double drift) {
  const double half_interval = judged.ci_high.value_or(1) / judged.ratio.value_or(1);
  judged.detectable_change =
      std::max(judged.detectable_change.value_or(0), (1 + drift) * half_interval - 1);

  const bool best_moved = std::abs(best_change) > std::log1p(drift);
  const bool median_moved = std::abs(change) > std::log1p(judged.threshold);
  if (best_moved == median_moved && (!best_moved || best_change * change > 0)) return;
  const std::string best = (best_change < 0 ? "" : "+") + in_percent(std::expm1(best_change));
  judged.verdict = Verdict::inconclusive;
  judged.message = best_moved
                       ? fmt::format("the best time moved by {}, but not the median with it", best)
                       : fmt::format("the best time moved by only {}, and can drift {}", best,
                                     in_percent(drift));
}

/// The assumed drift gives way as earlier runs come in, but never below what they have done.
ComparedCase judge_with_drift(const UnpairedCase& unpaired, double change, double best_change,
                              const CaseNoise& noise, std::size_t cases, double assumed_drift) {
  const std::vector<double> runs = baseline_logs(unpaired, noise.steadier);
  const auto [fastest, slowest] = std::minmax_element(runs.begin(), runs.end());
  const double assumed = assumed_drift / std::sqrt(static_cast<double>(runs.size()));
  const double drift = std::max(assumed, std::expm1(*slowest - *fastest));

  // Where best times lead, medians need show only half: a busy old run hides part of a slowdown.
  const bool medians_lead = noise.steadier == &RunTimes::median_s;
  ComparedCase judged = judge_change(
      unpaired.id, estimate_of(change, governing_variance(noise.within, noise.between)),
      {.threshold = unpaired.threshold,
       .cases = cases,
       .drift = medians_lead ? drift : assumed / 2});
  if (is_quiet_machine(assumed_drift)) return judged;

  double best_drift = std::max(unpaired.threshold, medians_lead ? assumed : drift);
  if (!medians_lead && noise.between.degrees_of_freedom > 0) {
    const double by_chance = noise_floor(estimate_of(0, noise.between), cases);
    best_drift = std::max(best_drift, ratio_from_log(by_chance) - 1);
  }
  check_against_best(judged, change, best_change, best_drift);
  return judged;
}

ComparedCase judge_case(const UnpairedCase& unpaired, const CaseNoise& noise, std::size_t cases,
                        double assumed_drift) {
  ComparedCase judged;
  judged.id = unpaired.id;
  judged.threshold = unpaired.threshold;
  if (rounds_of(unpaired) == 0) {
    judged.message = "not timed: only `run` times its cases";
    return judged;
  }
  const double old_s = median(unpaired.old_rounds);
  const double new_s = median(unpaired.new_rounds);
  const double change = log_time(new_s) - log_time(old_s);
  const double best_change = log_time(unpaired.new_best_s) - log_time(unpaired.old_best_s);
  if (shows_its_noise(unpaired)) {
    judged = judge_with_drift(unpaired, change, best_change, noise, cases, assumed_drift);
  } else {
    judged.ratio = std::exp(change);
    judged.message = fmt::format("too few rounds: it takes {} a side, or {} runs in --history",
                                 min_gate_rounds, min_gate_rounds - 1);
  }
  judged.best_ratio = std::exp(best_change);
  judged.old_median_s = old_s;
  judged.new_median_s = new_s;
  judged.rounds = static_cast<int>(rounds_of(unpaired));
  return judged;
}

}  // namespace

std::size_t rounds_of(const UnpairedCase& unpaired) {
  const auto count = [](const std::vector<double>& rounds, const std::optional<Estimate>& summary) {
    return summary ? static_cast<std::size_t>(std::min(summary->degrees_of_freedom + 1, 1e9))
                   : rounds.size();
  };
  return std::min(count(unpaired.old_rounds, unpaired.old_summary),
                  count(unpaired.new_rounds, unpaired.new_summary));
}

bool shows_its_noise(const UnpairedCase& unpaired) {
  const std::size_t rounds = rounds_of(unpaired);
  return rounds > 0 && std::max(rounds, unpaired.earlier_runs.size() + 1) >= min_gate_rounds;
}

std::vector<ComparedCase> judge_unpaired(const std::vector<UnpairedCase>& cases,
                                         double assumed_drift) {
  const auto steadier = steadier_time(cases, assumed_drift);
  std::vector<Variance> within;
  std::vector<Variance> between;
  for (const UnpairedCase& unpaired : cases) {
    within.push_back(variance_within_runs(unpaired));
    between.push_back(variance_between_runs(baseline_logs(unpaired, steadier)));
  }
  within = moderated(std::move(within));
  between = moderated(std::move(between));

  std::vector<ComparedCase> verdicts;
  verdicts.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const CaseNoise noise{within[i], between[i], steadier};
    verdicts.push_back(judge_case(cases[i], noise, cases.size(), assumed_drift));
  }
  return verdicts;
}

}  // namespace gpukit
