// The `ab` subcommand: measures two builds in alternation, and judges them.
#include "driver/judge/paired.hpp"
#include "driver/launch/discovery.hpp"
#include "driver/launch/interrupt.hpp"
#include "driver/run/pairs.hpp"
#include "gpukit/io/lists.hpp"
#include "judging.hpp"
#include "program_data.hpp"
#include "programs.hpp"
#include "progress.hpp"
#include "selection.hpp"
#include "stored_files.hpp"

namespace gpukit {
namespace {

/// Many short rounds tell more than a few long ones, since processes differ more than samples.
Settings ab_defaults() {
  Settings settings;
  settings.rounds = PairedPlan().rounds;
  settings.sampling.budget_s = 0.002;
  return settings;
}

std::array<WorkerSet, 2> open_builds(const Arguments& arguments, const Settings& settings) {
  const std::array paths = {*arguments.parsed("OLD", find_workers),
                            *arguments.parsed("NEW", find_workers)};
  WorkerOptions options = worker_options_from(arguments, settings);
  for (const std::vector<std::string>& side : paths) {
    for (const std::string& path : side)
      options.path_length = std::max(options.path_length, path.size());
  }
  return {open_workers(paths[0], options), open_workers(paths[1], options)};
}

Config config_from(const Arguments& arguments) {
  Settings defaults = ab_defaults();
  if (arguments.has("--program")) {
    // Each benchmark has a process of its own, and needs longer to warm that up.
    defaults.sampling = {};
    if (program_kind(arguments) == ProgramKind::kokkos) {
      // Each round is two whole runs, and the check of the data comes on top.
      defaults.rounds = 8;
      defaults.time_limit_s = 40;
    }
    return {program_settings(arguments, defaults), {}};
  }
  Selection selection = selection_from(arguments, "ci");
  selection.default_settings = defaults;
  return load_config(selection);
}

Sides open_sides(const Arguments& arguments, const Config& config, Renames& renames) {
  const NewName new_name = std::bind_front(&Renames::new_name_of, &renames);
  if (!arguments.has("--program")) {
    return sides_of_builds(config, open_builds(arguments, config.settings), new_name);
  }
  return open_program_pair(arguments, config.settings, new_name);
}

ExitCode judge_builds(const Arguments& arguments) {
  const Config config = config_from(arguments);
  require_gate_rounds(config.settings.rounds);
  require_program(arguments, mapped(side_options(), &Option::name));
  require_program(arguments, {"--memory-threshold"});
  const DataChecks data_checks(arguments);
  const GatePolicy policy = gate_policy(arguments);
  const Destination destination(arguments.value("--output"));
  for (const char* name : {"--config", "OLD", "NEW"}) {
    if (const auto file = arguments.value(name)) destination.protect(*file);
  }
  Renames renames(arguments);
  const Sides sides = open_sides(arguments, config, renames);
  renames.note_unused();

  catch_interrupts();
  Progress progress(arguments.has("--quiet"));
  const ShowProgress show = std::bind_front(&Progress::update, &progress);
  const PairOptions options{policy, thresholds_of(config.settings), note, show,
                            data_checks.of_pair(sides, show)};
  Comparison comparison = compare_sides(config.settings, sides, options);
  progress.erase();
  comparison.old_label = arguments.values("OLD").at(0);
  comparison.new_label = arguments.values("NEW").at(0);
  const ExitCode code = deliver_comparison(comparison, options.thresholds, destination);
  return arguments.has("--bisect") ? bisect_exit_code(comparison) : code;
}

}  // namespace

Command ab_command() {
  const std::vector<Option> own = {
      {"OLD", "", "The baseline: a worker, a build tree, an install prefix or a --program"},
      {"NEW", "", "The build to judge"},
      {"--bisect", "", "Exit for `git bisect run`: 0 good, 1 slower or wrong, 125 cannot tell"},
      rename_option(),
      quiet_option(),
  };
  std::vector<Option> selection = selection_options("ci");
  // A comparison has no context to keep tags in.
  std::erase_if(selection, [](const Option& option) { return option.name == "--tag"; });
  return {"ab",
          "Measure two builds in alternation, and judge them",
          selection + process_options() + sampling_options(ab_defaults()) +
              setting_options(SettingGroup::ab) + own + program_options() + data_options(true) +
              std::vector{within_option()} + side_options() + gate_options(),
          {{"Gate a change on the ci suite", "ab old/build build -o comparison.json"},
           {"Look closely at one kernel",
            "ab old/build build --workload reduce.sum --shape 2^20 --threshold 2%"},
           {"Name the kernels of an application that went wrong, or got slower",
            "ab --program kokkos old/app new/app -- input.txt"}},
          judge_builds};
}

}  // namespace gpukit
