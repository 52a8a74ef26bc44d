// The `ab` subcommand: measures two builds in alternation, and judges them.
#include "gpukit/analysis/paired.hpp"
#include "gpukit/launch/discovery.hpp"
#include "gpukit/launch/interrupt.hpp"
#include "gpukit/run/pairs.hpp"
#include "judging.hpp"
#include "progress.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

/// Many short rounds tell more than a few long ones, since processes differ more than samples.
Settings ab_defaults() {
  Settings settings;
  settings.rounds = PairedPlan().rounds;
  settings.sampling.budget_s = 0.002;
  return settings;
}

Builds open_builds(const Arguments& arguments, const Settings& settings) {
  const std::vector<std::string> old_paths = *arguments.parsed("OLD", find_workers);
  const std::vector<std::string> new_paths = *arguments.parsed("NEW", find_workers);
  const WorkerOptions options = worker_options_from(arguments, settings);
  return {open_workers(old_paths, options), open_workers(new_paths, options)};
}

ExitCode judge_builds(const Arguments& arguments) {
  Selection selection = selection_from(arguments, "ci");
  selection.default_settings = ab_defaults();
  const Config config = load_config(selection);
  require_gate_rounds(config.settings.rounds);
  const Destination destination(arguments.value("--output"));
  if (const auto file = arguments.value("--config")) destination.protect(*file);
  const Builds builds = open_builds(arguments, config.settings);

  catch_interrupts();
  Progress progress(arguments.has("--quiet"));
  const PairOptions options{gate_policy(arguments), thresholds_of(config.settings), note,
                            std::bind_front(&Progress::update, &progress)};
  Comparison comparison = compare_builds(config, builds, options);
  progress.erase();
  comparison.old_label = arguments.values("OLD").at(0);
  comparison.new_label = arguments.values("NEW").at(0);
  return deliver_comparison(comparison, options.thresholds, destination);
}

}  // namespace

Command ab_command() {
  const std::vector<Option> own = {
      {"OLD", "", "The baseline: a worker, a build tree or an install prefix"},
      {"NEW", "", "The build to judge"},
      quiet_option(),
  };
  std::vector<Option> selection = selection_options("ci");
  // A comparison has no context to keep tags in.
  std::erase_if(selection, [](const Option& option) { return option.name == "--tag"; });
  return {"ab",
          "Measure two builds in alternation, and judge them",
          selection + process_options() + sampling_options(ab_defaults()) +
              setting_options(SettingGroup::ab) + own + gate_options(),
          {{"Gate a change on the ci suite", "ab old/build build -o comparison.json"},
           {"Look closely at one kernel",
            "ab old/build build --workload reduce.sum --shape 2^20 --threshold 2%"}},
          judge_builds};
}

}  // namespace gpukit
