// From flags to the runs that look at a foreign program's data, and are not timed.
#include "program_data.hpp"

#include "driver/launch/interrupt.hpp"
#include "driver/run/kernel_traffic.hpp"
#include "driver/run/view_check.hpp"
#include "gpukit/io/numbers.hpp"
#include "programs.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

/// Null unless it is a Kokkos application whose first run went well.
const KokkosProgram* application_of(const Side& side) {
  return side.listing_failure.empty() ? dynamic_cast<const KokkosProgram*>(side.program.get())
                                      : nullptr;
}

void mark_interrupted(Report& report) {
  report.complete = false;
  add_warning(report.context.warnings, {"interrupted", "The run was interrupted."});
}

Result& result_for(const std::string& id, Report& report) {
  const auto found =
      std::ranges::find(report.results, id, [](const Result& each) { return each.spec.id; });
  if (found != report.results.end()) return *found;
  Result& result = report.results.emplace_back();
  result.spec.id = id;
  result.spec.workload = family_of_case(id);
  return result;
}

}  // namespace

std::vector<Option> data_options(bool is_ab) {
  std::vector<Option> options = {
      {"--tolerance", "RELATIVE",
       is_ab ? "How far two values may differ. Default: 1e-12 for a double in a View, 1e-5 for a "
               "float, and 1e-9 in the output"
             : "How far two values may differ. Default: 1e-10 for a double, and 1e-3 for a float"},
      {"--ignore-view", "GLOB", "Views, by label, whose differences fail nothing",
       Arity::repeated}};
  if (is_ab) {
    options.push_back({"--no-check", "", "Do not compare the Views of a Kokkos application"});
    options.push_back(
        {"--check-output", "REGEX", "The numbers on these lines of stdout must agree"});
  }
  return under_heading(within_option().heading, options);
}

DataChecks::DataChecks(const Arguments& arguments)
    : rules_{arguments.parsed("--tolerance",
                              [](std::string_view text) { return parse_fraction(text); }),
             arguments.values("--ignore-view")},
      compares_views_(!arguments.has("--no-check")),
      output_pattern_(arguments.parsed("--check-output", parse_line_pattern)) {
  require_program(arguments, {"--check-output"});
  require_program(arguments, {"--ignore-view", "--no-check", "--within"}, ProgramKind::kokkos);
  if (!output_pattern_) require_program(arguments, {"--tolerance"}, ProgramKind::kokkos);
}

DataRules DataChecks::rules_showing(const ShowProgress& show) const {
  DataRules rules = rules_;
  rules.before_run = [show](std::string_view step) { show(0, "checking", step); };
  return rules;
}

std::function<DataVerdict()> DataChecks::of_pair(const Sides& sides,
                                                 const ShowProgress& show) const {
  const bool has_views = compares_views_ && application_of(sides[0]) != nullptr;
  if (!sides[0].listing_failure.empty() || !sides[1].listing_failure.empty()) return {};
  if (!has_views && !output_pattern_) return {};
  return [this, &sides, has_views, rules = rules_showing(show)] {
    DataVerdict verdict;
    if (has_views)
      verdict = compare_views(*application_of(sides[0]), *application_of(sides[1]), rules);
    if (!output_pattern_ || !verdict.findings.empty()) return verdict;
    rules.before_run("comparing the output");
    compare_outputs(sides[0].program->options(), sides[1].program->options(), *output_pattern_,
                    rules.tolerance.value_or(default_output_tolerance), verdict);
    return verdict;
  };
}

void DataChecks::validate(const Side& side, const ShowProgress& show, Report& report) const {
  DataVerdict verdict;
  try {
    if (const KokkosProgram* program = application_of(side)) {
      verdict = validate_views(*program, rules_showing(show));
    } else {
      verdict.failures = {"the program " + side.listing_failure};
    }
  } catch (const Interrupted&) {
    return mark_interrupted(report);
  }
  for (const PlannedCase& planned : side.plan.cases) {
    const std::string& id = planned.spec.id;
    if (id != total_case && family_of_case(id) != "kernel") continue;
    const bool is_sound = verdict.findings.empty() && verdict.vouches_for(id);
    result_for(id, report).status = is_sound ? Status::passed : Status::unchecked;
  }
  const auto fail = [&](const std::string& id, Status status, const std::string& message) {
    Result& result = result_for(id, report);
    result.status = status;
    result.message += (result.message.empty() ? "" : "\n") + message;
  };
  for (const std::string& failure : verdict.failures) fail(total_case, Status::error, failure);
  for (const DataFinding& finding : verdict.findings)
    fail(finding.case_id, Status::wrong, finding.message);
  report.data_findings = std::move(verdict.findings);
  report.data = std::move(verdict.coverage);
  report.complete = true;
}

void rate_kernels(const Arguments& arguments, const std::vector<Side>& sides,
                  const ShowProgress& show, Report& report) {
  const auto is_timed_kernel = [](const Result& result) {
    return result.timing && result.spec.workload == "kernel";
  };
  if (!report.complete || std::ranges::none_of(report.results, is_timed_kernel)) return;
  const Settings& settings = sides.front().plan.settings;
  try {
    for (const Side& side : sides) {
      show(1, "counting", "the kernels' bytes");
      if (const KokkosProgram* program = application_of(side)) add_kernel_bytes(*program, report);
    }
    const auto has_bytes = [](const Result& result) {
      return result.execution && !result.is_trifle;
    };
    if (!settings.ceilings || std::ranges::none_of(report.results, has_bytes)) return;
    show(1, "measuring", "the ceilings");
    add_kernel_ceilings(
        open_workers(worker_paths(arguments), worker_options_from(arguments, settings)), settings,
        report);
  } catch (const Interrupted&) {
    mark_interrupted(report);
  } catch (const Error& error) {
    add_warning(report.context.warnings, {"no_ceiling", error.what()});
  }
}

}  // namespace gpukit
