// Measures two builds in alternation, and judges them.
#include "driver/run/pairs.hpp"

#include <algorithm>
#include <set>

#include "driver/judge/caveats.hpp"
#include "driver/judge/environment.hpp"
#include "driver/judge/paired.hpp"
#include "driver/launch/awake_clock.hpp"
#include "driver/launch/interrupt.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// One case in the old and the new build. A build may lack it.
struct CaseInBoth {
  std::optional<Measurement> before;
  std::optional<Measurement> after;
};

const Result* result_of(const std::optional<Measurement>& side) {
  return side ? &side->result : nullptr;
}

/// An id leaves out the defaults. If the new build changed one, both must still do the same work.
void share_parameters(Params& before, const Params& after) {
  for (auto& [name, value] : before) {
    if (after.contains(name)) value = after.at(name);
  }
}

/// What was asked for and cannot run leaves the gate incomplete.
std::map<std::string, CaseInBoth> pair_by_id(const Sides& sides, const PairOptions& options,
                                             Gate& gate) {
  std::map<std::string, CaseInBoth> cases;
  std::set<std::string> notes;
  for (const std::size_t side : {0U, 1U}) {
    const Plan& plan = sides.at(side).plan;
    const auto& new_ids = sides.at(side).new_ids;
    for (const std::string& line : plan.unmet) gate.mark_incomplete(line);
    notes.insert(plan.notes.begin(), plan.notes.end());
    for (const PlannedCase& planned : plan.cases) {
      const std::string& id = planned.spec.id;
      auto& [before, after] = cases[new_ids.contains(id) ? new_ids.at(id) : id];
      (side == 0 ? before : after).emplace(planned).side = side;
      if (before && after && before->result.revision == planned.revision) {
        share_parameters(before->result.spec.params, planned.spec.params);
      }
    }
  }
  for (const std::string& line : notes) options.show_note(line);
  return cases;
}

/// Only once nothing more is asked of the old side, which knows a renamed case by its own id.
bool admit_as(const std::string& id, CaseInBoth& both, const Side& new_side, Gate& gate) {
  for (std::optional<Measurement>* side : {&both.before, &both.after}) {
    if (*side && holds(new_side.named_cases, id)) (*side)->result.is_trifle = false;
  }
  if (both.before) both.before->result.spec.id = id;
  return gate.admit(result_of(both.before), result_of(both.after));
}

/// What helps to find the cause of a change.
void add_leads(ComparedCase& judged, const CaseInBoth& both, const Side& new_side,
               const Settings& settings) {
  if (new_side.times_all_cases_at_once && new_side.plan.cases.size() > 1) {
    judged.time_lost_s = *judged.old_median_s * (*judged.ratio - 1);
  }
  if (judged.verdict != Verdict::slower) return;
  const Request request{both.after->result.spec, settings.seed, false, settings.sampling, {}};
  judged.profile = new_side.open_source(*both.after)->profile_command_for(request);
}

std::optional<DataVerdict> check_data(const PairOptions& options, Gate& gate) {
  if (!options.check_data) return std::nullopt;
  try {
    DataVerdict data = options.check_data();
    gate.take_data(data);
    return data;
  } catch (const Interrupted&) {
    gate.mark_incomplete("interrupted");
    return std::nullopt;
  }
}

/// A kernel that is gone was renamed or fused if the data agree. If they were not compared, that is
/// believed only where another kernel has come.
bool can_judge_new_division(const std::map<std::string, CaseInBoth>& cases,
                            const std::optional<DataVerdict>& data) {
  const auto is_new_kernel = [](const auto& entry) {
    return family_of_case(entry.first) == "kernel" && !entry.second.before;
  };
  const bool is_compared =
      data && (data->coverage.agreeing_writes > 0 || data->coverage.output_numbers > 0);
  return cases.contains(kernels_case) && (is_compared || std::ranges::any_of(cases, is_new_kernel));
}

class ScheduledPairs final : public PairSource {
 public:
  ScheduledPairs(const Settings& settings, const Sides& sides, const ShowProgress& show_progress)
      : scheduler(settings,
                  {[&](const Measurement& side) { return sides.at(side.side).open_source(side); },
                   [&](const Measurement& side) {
                     show_progress(requests_done_++ / requests_planned_, stage_,
                                   side.result.spec.id);
                   },
                   [this](std::size_t, const Measurement& side, const OutcomeSource&) {
                     const std::optional<Timing>& timing = side.result.timing;
                     if (timing) seconds_[&side].push_back(timing->rounds.back().samples_s);
                   }}),
        named_cases_(sides[1].named_cases) {}

  /// Has each build check each of its cases, and drops those that an interrupt came before.
  void check(std::map<std::string, CaseInBoth>& cases, int rounds_to_follow) {
    std::vector<CaseSides> round;
    for (auto& [id, both] : cases) {
      round.emplace_back();
      if (both.before) round.back().push_back(&*both.before);
      if (both.after) round.back().push_back(&*both.after);
    }
    requests_planned_ = 2.0 * static_cast<double>(cases.size()) * (1 + rounds_to_follow);
    scheduler.run_round(group_by_process(std::move(round)), {.check = true, .time = true});
    std::erase_if(cases, [](const auto& entry) {
      const auto& [before, after] = entry.second;
      return (before && !before->has_result()) || (after && !after->has_result());
    });
  }

  std::vector<std::optional<TimedPair>> measure(const std::vector<PairRequest>& requests,
                                                const Outlook& outlook) override {
    std::vector<CaseSides> round;
    for (const PairRequest& request : requests) {
      round.push_back({&*timed.at(request.index)->before, &*timed.at(request.index)->after});
      if (!request.old_first) std::reverse(round.back().begin(), round.back().end());
    }
    requests_planned_ = requests_done_ + 2 * static_cast<double>(outlook.pairs_left);
    stage_ = name_of(outlook.stage);
    seconds_.clear();
    scheduler.run_round(group_by_process(std::move(round)), {.time = true});

    std::vector<std::optional<TimedPair>> pairs(requests.size());
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const auto& [before, after] = *timed[requests[i].index];
      const TurnSamples& old_s = seconds_[&*before];
      const TurnSamples& new_s = seconds_[&*after];
      const bool is_whole = before->is_open() && after->is_open() && old_s.size() == new_s.size();
      if (is_whole && !old_s.empty()) pairs[i] = pair_of_turns(old_s, new_s);
    }
    return pairs;
  }

  [[nodiscard]] bool is_trifle(std::size_t index) const override {
    const auto& [before, after] = *timed[index];
    return before->result.is_trifle && after->result.is_trifle &&
           !holds(named_cases_, after->result.spec.id);
  }

  [[nodiscard]] double elapsed_s() const override { return awake_seconds() - start_s_; }

  Scheduler scheduler;
  std::vector<CaseInBoth*> timed;  ///< What `PairRequest::index` counts through.

 private:
  std::vector<std::string> named_cases_;
  std::map<const Measurement*, TurnSamples> seconds_;  ///< Of this round's turns.
  double start_s_ = awake_seconds();
  std::string_view stage_ = "checking";
  double requests_done_ = 0;
  double requests_planned_ = 1;
};

}  // namespace

Comparison compare_sides(const Settings& settings, const Sides& sides, const PairOptions& options) {
  Gate gate(options.policy);
  auto cases = pair_by_id(sides, options, gate);
  ScheduledPairs pairs(settings, sides, options.show_progress);
  const std::optional<DataVerdict> data = check_data(options, gate);
  // The times of a wrong program are of no use.
  if (data && !data->findings.empty()) cases.clear();
  if (can_judge_new_division(cases, data)) gate.allow_new_division();
  pairs.check(cases, settings.rounds);

  std::vector<PairedCase> timed;
  for (auto& [id, both] : cases) {
    if (are_comparable(result_of(both.before), result_of(both.after))) {
      pairs.timed.push_back(&both);
      timed.push_back({id, threshold_of(options.thresholds, id)});
    } else {
      admit_as(id, both, sides[1], gate);
    }
  }
  // An old side that passed its check and fails later is flaky, and must not hide a slowdown.
  gate.stop_excusing_old_failures();
  const PairedPlan plan{settings.rounds, settings.time_limit_s, settings.seed,
                        sides[1].times_all_cases_at_once};
  auto verdicts = judge_in_pairs(timed, plan, pairs);
  for (std::size_t i = 0; i < timed.size(); ++i) {
    // A case that passed its check may have failed in a later round.
    if (!admit_as(timed[i].id, *pairs.timed[i], sides[1], gate)) continue;
    if (std::optional<ComparedCase>& judged = verdicts[i]) {
      add_leads(*judged, *pairs.timed[i], sides[1], settings);
      gate.add(std::move(*judged));
    } else {
      gate.add_missing(timed[i].id, "interrupted before its verdict");
    }
  }
  if (pairs.scheduler.interrupted()) gate.mark_incomplete("interrupted");
  if (!pairs.scheduler.bad_exit().empty()) gate.mark_incomplete(pairs.scheduler.bad_exit());

  Comparison comparison = std::move(gate).conclude();
  for (const Side& side : sides) {
    for (const Warning& warning : side.warnings) add_warning(comparison.warnings, warning);
  }
  comparison.method = "ab";
  comparison.evidence =
      paired_evidence(comparison, !sides[1].context.program.empty(),
                      layout_caveat(comparison, sides[0].context, sides[1].context));
  comparison.environment = environment_differences(sides[0].context, sides[1].context);
  // After the evidence, since it is no doubt about the times.
  warn_of_dropped_offers(comparison, sides[0].workloads, sides[1].workloads);
  return comparison;
}

}  // namespace gpukit
