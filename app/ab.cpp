// The `ab` subcommand: measures two builds in alternation, and judges them.
#include <fmt/format.h>

#include <map>
#include <set>

#include "alternation.hpp"
#include "gpukit/analysis/environment.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/launch/discovery.hpp"
#include "gpukit/launch/interrupt.hpp"
#include "gpukit/plan/plan.hpp"
#include "gpukit/run/context.hpp"
#include "judging.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

using Builds = std::array<WorkerSet, 2>;

Selection ab_selection(const Arguments& arguments) {
  Selection selection = selection_from(arguments, "ci");
  // Many short rounds tell more than a few long ones, since processes differ more than samples.
  selection.default_settings.rounds = PairedPlan().rounds;
  selection.default_settings.sampling.budget_s = 0.002;
  return selection;
}

Builds open_builds(const Arguments& arguments, const Settings& settings) {
  const auto paths_of = [&](const std::string& name) {
    return at_place(name, [&] { return find_workers(arguments.values(name).at(0)); });
  };
  const std::vector<std::string> old_paths = paths_of("OLD");
  const std::vector<std::string> new_paths = paths_of("NEW");
  const WorkerOptions options = worker_options_from(arguments, settings);
  return {open_workers(old_paths, options), open_workers(new_paths, options)};
}

/// The other build's catalogues come last, so that a name which only it knows is no error.
Plan plan_for_side(const Config& config, const Builds& builds, std::size_t side) {
  std::vector<Catalogue> catalogues = builds.at(side).catalogues;
  const std::vector<Catalogue>& others = builds.at(1 - side).catalogues;
  catalogues.insert(catalogues.end(), others.begin(), others.end());
  Plan plan = make_plan(config, catalogues);
  std::erase_if(plan.cases, [&](const PlannedCase& planned) {
    return planned.worker >= builds.at(side).catalogues.size();
  });
  return plan;
}

Contender contender_for(const PlannedCase& planned, const WorkerSet& workers) {
  Contender contender;
  contender.result.spec = planned.spec;
  contender.result.revision = planned.revision;
  contender.result.status = planned.unsupported.empty() ? Status::passed : Status::unsupported;
  contender.result.message = planned.unsupported;
  contender.worker = workers.options_for(planned.worker, planned.spec.threads);
  contender.fresh_process = planned.fresh_process;
  return contender;
}

/// An id leaves out the defaults. If the new build changed one, both must still do the same work.
void share_parameters(Contest& contest) {
  auto& [before, after] = contest;
  if (!before || !after) return;
  for (auto& [name, value] : before->result.spec.params) {
    const auto found = after->result.spec.params.find(name);
    if (found != after->result.spec.params.end()) value = found->second;
  }
}

/// Pairs the builds' cases by id. What was asked for and cannot run leaves the gate incomplete.
std::vector<Contest> plan_contests(const Config& config, const Builds& builds, Gate& gate) {
  std::map<std::string, Contest> by_id;
  std::set<std::string> notes;
  for (const std::size_t side : {0U, 1U}) {
    for (const std::string& failure : start_failures(builds.at(side)))
      gate.mark_incomplete(failure);
    const Plan plan = plan_for_side(config, builds, side);
    for (const std::string& line : plan.unmet) gate.mark_incomplete(line);
    notes.insert(plan.notes.begin(), plan.notes.end());
    for (const PlannedCase& planned : plan.cases) {
      by_id[planned.spec.id].at(side) = contender_for(planned, builds.at(side));
    }
  }
  for (const std::string& line : notes) note(line);

  std::vector<Contest> contests;
  contests.reserve(by_id.size());
  for (auto& entry : by_id) share_parameters(contests.emplace_back(std::move(entry.second)));
  return contests;
}

bool admit_contest(Gate& gate, const Contest& contest) {
  const auto& [before, after] = contest;
  return gate.admit(before ? &before->result : nullptr, after ? &after->result : nullptr);
}

void run_contests(std::vector<Contest> contests, const Settings& settings, bool quiet, Gate& gate) {
  Alternation alternation(settings, quiet);
  contests = alternation.check(std::move(contests));

  const Thresholds thresholds = thresholds_of(settings);
  std::vector<Contest*> entered;
  std::vector<PairedCase> cases;
  for (Contest& contest : contests) {
    if (!admit_contest(gate, contest)) continue;
    entered.push_back(&contest);
    cases.push_back({case_of(contest).id, threshold_of(thresholds, case_of(contest).id)});
  }
  alternation.enter(entered);

  const auto verdicts =
      judge_in_pairs(cases, {settings.rounds, settings.time_limit_s, settings.seed}, alternation);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    // A case that passed its check may have failed in a later round.
    if (!admit_contest(gate, *entered[i])) continue;
    if (const std::optional<ComparedCase>& judged = verdicts[i]) {
      gate.add(*judged);
    } else {
      gate.add_missing(cases[i].id, "interrupted before its verdict");
    }
  }
  for (const std::string& trouble : alternation.troubles()) gate.mark_incomplete(trouble);
}

ExitCode judge_builds(const Arguments& arguments) {
  const Config config = load_config(ab_selection(arguments));
  require_gate_rounds(config.settings.rounds);
  const Destination destination(arguments.value("--output"));
  if (const auto file = arguments.value("--config")) destination.protect(*file);
  const Builds builds = open_builds(arguments, config.settings);

  Gate gate(gate_policy(arguments));
  std::vector<Contest> contests = plan_contests(config, builds, gate);
  catch_interrupts();
  run_contests(std::move(contests), config.settings, arguments.has("--quiet"), gate);

  Comparison comparison = std::move(gate).conclude();
  comparison.method = "ab";
  comparison.evidence = paired_evidence(comparison.cases);
  comparison.old_label = arguments.values("OLD").at(0);
  comparison.new_label = arguments.values("NEW").at(0);
  comparison.environment =
      environment_differences(describe_context(builds[0], {}), describe_context(builds[1], {}));
  return deliver_comparison(comparison, thresholds_of(config.settings), destination);
}

}  // namespace

Command ab_command() {
  const std::vector<Option> own = {
      {"OLD", "", "The baseline: a worker, a build tree or an install prefix"},
      {"NEW", "", "The build to judge"},
      {"--time-limit", "TIME", "After this long, noisy cases get no more rounds. Default: 50s"},
      quiet_option(),
  };
  std::vector<Option> selection = selection_options("ci");
  // A comparison has no context to keep tags in.
  std::erase_if(selection, [](const Option& option) { return option.name == "--tag"; });
  return {"ab",
          "Measure two builds in alternation, and judge them",
          selection + process_options() + sampling_options() + own + gate_options(),
          {{"Gate a change on the ci suite", "ab old/build build -o comparison.json"},
           {"Look closely at one kernel",
            "ab old/build build --workload reduce.sum --shape 2^20 --threshold 2%"}},
          judge_builds};
}

}  // namespace gpukit
