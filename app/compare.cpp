// The `compare` subcommand: judges two stored reports.
#include "driver/documents/documents.hpp"
#include "driver/judge/stored.hpp"
#include "driver/plan/plan.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/output.hpp"
#include "gpukit/io/text.hpp"
#include "judging.hpp"
#include "selection.hpp"
#include "stored_files.hpp"

namespace gpukit {
namespace {

StoredRules stored_rules(const Arguments& arguments) {
  const Settings settings = load_settings(selection_from(arguments, "ci"));
  StoredRules rules{thresholds_of(settings), gate_policy(arguments)};
  const auto parse_drift = [](std::string_view text) { return parse_fraction(text); };
  rules.assumed_drift = arguments.parsed("--drift", parse_drift).value_or(rules.assumed_drift);
  return rules;
}

Baseline read_baseline(const Arguments& arguments, const Report& new_report,
                       const Destination& destination) {
  const std::string old_path = *arguments.value("OLD");
  Renames renames(arguments);
  Report old_report = read_report(old_path);
  renames.apply(old_report);
  BaselineChooser chooser(old_path, std::move(old_report), new_report);
  const auto take = [&](const std::string& file, Report report) {
    // A folder or a shell pattern easily takes in the two reports themselves.
    if (is_same_file(file, old_path) || is_same_file(file, *arguments.value("NEW"))) {
      note("--history: leaving out " + in_quotes(file) + ", which is already in use");
      return;
    }
    renames.apply(report);
    chooser.offer(file, std::move(report));
  };
  std::vector<Warning> unreadable;
  std::set<std::string> seen;
  for (const std::string& path : arguments.values("--history")) {
    if (seen.insert(path).second) read_reports(path, destination, unreadable, take);
  }
  renames.note_unused();
  Baseline baseline = std::move(chooser).choose();
  baseline.warnings.insert(baseline.warnings.end(), unreadable.begin(), unreadable.end());
  for (const Warning& warning : baseline.warnings) note("--history: " + warning.message);
  return baseline;
}

ExitCode compare_stored(const Arguments& arguments) {
  const std::string old_path = arguments.values("OLD").at(0);
  const std::string new_path = arguments.values("NEW").at(0);
  const StoredRules rules = stored_rules(arguments);
  const Destination destination(arguments.value("--output"));
  for (const char* name : {"OLD", "NEW", "--config"}) {
    for (const std::string& input : arguments.values(name)) destination.protect(input);
  }
  const Report new_report = read_report(new_path);
  const Baseline baseline = read_baseline(arguments, new_report, destination);
  if (is_same_file(old_path, new_path)) note("OLD and NEW are the same file");

  Comparison comparison = compare_reports(baseline, new_report, rules);
  comparison.old_label = baseline.file;
  comparison.new_label = new_path;
  return deliver_comparison(comparison, rules.thresholds, destination);
}

}  // namespace

Command compare_command() {
  const std::vector<Option> options = {
      {"OLD", "", "The baseline: a report, or the JSON of Google Benchmark or nvbench"},
      {"NEW", "", "The report to judge"},
      {"--history", "PATH", "Earlier runs, or folders of them, as evidence of noise", Arity::many},
      rename_option(),
      unlike_option(),
      {"--drift", "PERCENT",
       "How far best times may drift apart where no history tells. Default: 25%"},
      {"--config", "FILE", "Take `threshold` and `thresholds` from this config"},
  };
  return {"compare",
          "Judge two stored reports",
          options + gate_options(),
          {{"Judge a run against yesterday's", "compare old.json new.json"},
           {"See smaller changes, given earlier runs",
            "compare old.json new.json --history nightly -o comparison.json"}},
          compare_stored};
}

}  // namespace gpukit
