// The way from flags to a report, which `run`, `validate`, `soak` and `selftest` share.
#include "suite_run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "console.hpp"
#include "driver/documents/commit.hpp"
#include "driver/documents/dates.hpp"
#include "driver/documents/documents.hpp"
#include "driver/documents/partial_report.hpp"
#include "driver/judge/expectations.hpp"
#include "driver/judge/rated_peak.hpp"
#include "driver/judge/run_verdict.hpp"
#include "driver/launch/interrupt.hpp"
#include "driver/launch/invocation.hpp"
#include "driver/plan/draw.hpp"
#include "driver/run/context.hpp"
#include "driver/run/inputs.hpp"
#include "driver/run/program_sides.hpp"
#include "driver/run/soak.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "program_data.hpp"
#include "programs.hpp"
#include "progress.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

/// More failures than this are left to the table, so that a broken backend cannot flood a log.
constexpr int max_failures_announced = 10;

/// All that is known before the first case runs.
struct Setup {
  std::vector<Floor> floors;
  WorkerSet workers;
  Plan plan;
  Context context;
  OpenSource open_source;  ///< Of a foreign program, which has no workers.
  std::optional<ProgramInputs> program_inputs;
  std::vector<Side> programs;  ///< One for each thread count.
  std::optional<DataChecks> data_checks;
};

/// For how long cases are drawn at random.
struct Drawing {
  std::optional<double> soak_s;    ///< In place of the plan's cases.
  std::optional<double> search_s;  ///< After them, for each of the users' workloads.
};

Drawing drawing_of(CommandKind command, const Arguments& arguments) {
  Drawing drawing;
  if (command == CommandKind::soak) {
    drawing.soak_s = arguments.parsed("--duration", parse_seconds).value_or(60);
  } else if (command == CommandKind::validate) {
    drawing.search_s = arguments.parsed("--search", parse_seconds).value_or(3);
    if (!arguments.has("--no-search")) return drawing;
    if (arguments.has("--search")) throw InputError("--search cannot go with --no-search");
    drawing.search_s.reset();
  }
  return drawing;
}

Setup prepare(const Selection& selection, const Arguments& arguments) {
  Setup setup;
  const Config config = load_config(selection);
  if (const auto file = arguments.value("--expect")) setup.floors = read_expectations(*file);
  const WorkerOptions options = worker_options_from(arguments, config.settings);

  catch_interrupts();
  setup.workers = open_workers(worker_paths(arguments), options, take_place());
  if (options.device && setup.workers.device_count() == 0) {
    note("no worker offers a GPU, so --device is only a label");
  }
  for (const std::string& failure : start_failures(setup.workers)) note(failure);

  setup.context = describe_context(setup.workers);
  setup.plan = make_plan(config, setup.workers.catalogues);
  for (const std::string& line : setup.plan.notes) note(line);
  for (const std::string& line : setup.plan.unmet) note(line);
  return setup;
}

/// Of a soak, the first draws.
ExitCode print_case_ids(const Setup& setup, bool is_soak) {
  std::string ids;
  if (is_soak) {
    CaseDrawer drawer(setup.plan, setup.workers.catalogues);
    for (int batch = 0; batch < 100 && !drawer.is_empty(); ++batch) {
      for (const Draw& draw : drawer.next_batch()) ids += draw.planned.spec.id + '\n';
    }
  } else {
    for (const PlannedCase& planned : setup.plan.cases) ids += planned.spec.id + '\n';
  }
  print(ids);
  const bool whole = setup.plan.unmet.empty() && start_failures(setup.workers).empty();
  return whole ? ExitCode::ok : ExitCode::incomplete;
}

/// The path that `flag` gives, as this rank and no other will use it.
std::optional<std::string> own_path(const Arguments& arguments, const std::string& flag,
                                    const JobPlacement& placement) {
  auto pattern = arguments.value(flag);
  std::error_code ignored;
  if (!pattern || *pattern == "-" || *pattern == "/dev/stdout" ||
      std::filesystem::is_other(*pattern, ignored)) {
    return pattern;
  }
  const OwnPath own = *arguments.parsed(flag, parse_own_path, placement);
  if (own.rank_added) {
    note(fmt::format("{}: other ranks would write {} too, so this one writes {}", flag,
                     in_quotes(*pattern), in_quotes(own.path)));
  }
  return own.path;
}

Setup prepare_program(CommandKind command, const Arguments& arguments) {
  Setup setup;
  if (command == CommandKind::validate) setup.data_checks.emplace(arguments);
  const Settings settings = program_settings(arguments, {});
  if (const auto file = arguments.value("--expect")) setup.floors = read_expectations(*file);
  setup.workers.placement = take_place();
  // Finding the cases runs the program, which a bad -o should not have to wait for.
  Destination(own_path(arguments, "--output", setup.workers.placement))
      .protect(*arguments.value("PROGRAM"));
  setup.program_inputs.emplace(arguments.values(passed_on_words), arguments.value("--within"));
  setup.programs = open_program_sweep(arguments, settings, setup.workers.placement);
  if (setup.data_checks && setup.programs.size() > 1) {
    throw InputError("--threads: `validate` takes one count for a program");
  }
  Side side = sweep_of_sides(setup.programs);
  setup.context = std::move(side.context);
  setup.plan = std::move(side.plan);
  setup.open_source = std::move(side.open_source);
  // A run shows it as the failure of a case.
  if (arguments.has("--dry-run") && !side.listing_failure.empty()) {
    setup.plan.unmet.push_back("the program " + side.listing_failure);
    setup.plan.cases.clear();
  }
  for (const std::string& line : setup.plan.notes) note(line);
  for (const std::string& line : setup.plan.unmet) note(line);
  return setup;
}

std::string make_dump_dir(const std::optional<std::string>& path) {
  if (!path) return {};
  std::error_code error;
  std::filesystem::create_directories(*path, error);
  if (!error && access(path->c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError(
        fmt::format("--dump: cannot write in {}: {}", in_quotes(*path), error.message()));
  }
  return std::filesystem::absolute(*path);
}

/// A worker that was not made by `gpukit_add_worker` may have none.
void note_missing_ceilings(const Setup& setup) {
  if (!setup.plan.settings.ceilings || setup.plan.cases.empty() || setup.open_source) return;
  for (const Catalogue& catalogue : setup.workers.catalogues) {
    for (const WorkloadInfo& workload : catalogue.workloads) {
      if (workload.role == Role::ceiling) return;
    }
  }
  note("no worker offers ceiling.*; for ceilings, name gpukit's own workers in a second --worker");
}

Report empty_report(CommandKind command, const Setup& setup) {
  Report report;
  report.config = resolved_config(setup.plan);
  Context& context = report.context = setup.context;
  context.command = command;
  context.cache = setup.plan.settings.sampling.cache;
  context.tags = setup.plan.settings.tags;
  take_commit_from_tags(context);
  check_commit_date(context.commit_date);
  context.warnings = command == CommandKind::run ? timing_warnings(setup.workers)
                                                 : placement_warnings(setup.workers.placement);
  for (const std::string& line : setup.plan.unmet) context.warnings.push_back({"unmet", line});
  return report;
}

void run_cases(const Setup& setup, RunOptions options, Drawing drawing, const Arguments& arguments,
               PartialReport& partial, Report& report) {
  const bool quiet = arguments.has("--quiet");
  Progress progress(quiet);
  options.show_progress = std::bind_front(&Progress::update, &progress);
  int failures = 0;
  options.on_result = [&](const Result& result) {
    if (exit_code_of(result, report.context) != ExitCode::ok && !quiet &&
        ++failures <= max_failures_announced) {
      const bool missed = is_measured(result.status);
      progress.say(
          fmt::format("{}: {}", result.spec.id, missed ? "not caught" : name_of(result.status)));
    }
    try {
      partial.record(result);
    } catch (const Error& error) {
      progress.say(fmt::format("{}; the run goes on without it", error.what()));
    }
  };
  if (drawing.soak_s) return soak_plan(setup.plan, setup.workers, options, *drawing.soak_s, report);
  if (setup.data_checks)
    return setup.data_checks->validate(setup.programs[0], options.show_progress, report);
  run_plan(setup.plan, setup.workers, options, report);
  if (!setup.programs.empty())
    rate_kernels(arguments, setup.programs, options.show_progress, report);
  if (drawing.search_s && report.complete) {
    search_plan(setup.plan, setup.workers, options, *drawing.search_s, report);
  }
}

/// A selftest that planted no fault has shown nothing.
void require_planted_fault(Report& report) {
  const auto ran_fault = [&](const Result& result) {
    return is_planted_fault(result, report.context) && result.status != Status::unsupported;
  };
  if (std::any_of(report.results.begin(), report.results.end(), ran_fault)) return;
  report.context.warnings.push_back({"unmet", "No fault.* workload ran."});
  report.complete = false;
}

/// For the terminal alone, whose user has just typed them.
Report with_arguments(Report report, const Arguments& arguments) {
  const std::vector<std::string> words = arguments.values(passed_on_words);
  if (words.empty() || report.context.arguments) return report;
  const std::string program = shell_command({report.context.executable}) + ' ';
  for (Result& result : report.results) {
    result.reproduce =
        replaced(result.reproduce, program + arguments_placeholder, program + shell_command(words));
  }
  return report;
}

ExitCode run_prepared(CommandKind command, const Setup& setup, const Arguments& arguments,
                      Drawing drawing = {}) {
  if (arguments.has("--dry-run")) return print_case_ids(setup, drawing.soak_s.has_value());

  const Destination destination(own_path(arguments, "--output", setup.workers.placement));
  for (const char* flag : {"--config", "--expect"}) {
    if (const auto input = arguments.value(flag)) destination.protect(*input);
  }
  RunOptions options;
  options.timed = command == CommandKind::run;
  options.open_source = setup.open_source;
  options.dump_dir = make_dump_dir(own_path(arguments, "--dump", setup.workers.placement));

  if (options.timed) note_missing_ceilings(setup);
  Report report = empty_report(command, setup);
  PartialReport partial(destination.output(), report);
  run_cases(setup, options, drawing, arguments, partial, report);
  digest_input_files(report.results, setup.workers.catalogues);
  if (setup.program_inputs) {
    const std::string digest = setup.program_inputs->digest();
    for (Result& result : report.results) result.inputs = digest;
  }

  report.complete =
      report.complete && setup.plan.unmet.empty() && start_failures(setup.workers).empty();
  if (command == CommandKind::selftest) require_planted_fault(report);
  report.missed_expectations =
      check_expectations(report.results, setup.floors,
                         arguments.has("--program") || arguments.has("--allow-unchecked"));
  hold_to_rated_peak(report, setup.plan.settings.min_peak_fraction.value_or(0));
  return exit_after(exit_code_of(report), [&] {
    destination.deliver([&] { return to_json(report); },
                        [&](const TerminalStyle& style) {
                          if (setup.plan.cases.empty()) return std::string();
                          if (!arguments.has("--program")) return terminal_table(report, style);
                          return terminal_table(with_arguments(report, arguments), style);
                        },
                        [&] { partial.remove(); });
  });
}

}  // namespace

std::vector<Option> suite_run_options(const std::string& default_suite,
                                      const std::vector<Option>& own) {
  const std::vector<Option> general = {
      output_option("Write the JSON report here, or to stdout for -. The name may hold {host}, "
                    "{rank} and {device}"),
      {"--dry-run", "", "Print the case ids, one a line, and run nothing"},
      quiet_option()};
  return selection_options(default_suite) + std::vector{worker_option()} + process_options() + own +
         general;
}

ExitCode run_suite(CommandKind command, const Selection& selection, const Arguments& arguments) {
  const Drawing drawing = drawing_of(command, arguments);
  Selection own = selection;
  own.is_timed = command == CommandKind::run;
  return run_prepared(command, prepare(own, arguments), arguments, drawing);
}

ExitCode run_program_suite(CommandKind command, const Arguments& arguments) {
  return run_prepared(command, prepare_program(command, arguments), arguments);
}

}  // namespace gpukit
