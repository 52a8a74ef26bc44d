// The `compare` subcommand: judges two stored reports.
#include <fmt/format.h>

#include <algorithm>

#include "gpukit/analysis/environment.hpp"
#include "gpukit/analysis/stored.hpp"
#include "gpukit/documents/documents.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/output.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/plan/plan.hpp"
#include "judging.hpp"
#include "selection.hpp"

namespace gpukit {
namespace {

bool is_among(const std::string& path, const std::vector<std::string>& paths) {
  return std::any_of(paths.begin(), paths.end(),
                     [&](const std::string& other) { return is_same_file(path, other); });
}

StoredRules stored_rules(const Arguments& arguments) {
  const Settings settings = load_settings(selection_from(arguments, "ci"));
  StoredRules rules{thresholds_of(settings), gate_policy(arguments)};
  if (const auto drift = arguments.value("--drift")) {
    rules.assumed_drift = at_place("--drift", [&] { return parse_fraction(*drift); });
  }
  return rules;
}

/// A shell pattern easily takes in the two reports themselves. The old one would then count twice,
/// and the new one would pass its own slowdown off as drift.
History read_history(const std::vector<std::string>& paths, std::vector<std::string> in_use,
                     const Context& baseline) {
  History history;
  for (const std::string& path : paths) {
    if (is_among(path, in_use)) {
      note(fmt::format("--history: leaving out {}, which is already in use", in_quotes(path)));
      continue;
    }
    in_use.push_back(path);
    const Report report = read_report(path);
    if (same_hardware(baseline, report.context) && baseline.cache == report.context.cache) {
      history.add(report);
    } else {
      note(fmt::format("--history: leaving out {}, whose hardware or cache mode is not OLD's",
                       in_quotes(path)));
    }
  }
  return history;
}

ExitCode compare_stored(const Arguments& arguments) {
  const std::string old_path = arguments.values("OLD").at(0);
  const std::string new_path = arguments.values("NEW").at(0);
  const StoredRules rules = stored_rules(arguments);
  const Destination destination(arguments.value("--output"));
  for (const char* name : {"OLD", "NEW", "--history", "--config"}) {
    for (const std::string& input : arguments.values(name)) destination.protect(input);
  }

  const Report old_report = read_report(old_path);
  const Report new_report = read_report(new_path);
  const History history =
      read_history(arguments.values("--history"), {old_path, new_path}, old_report.context);
  if (is_same_file(old_path, new_path)) note("OLD and NEW are the same file");

  Comparison comparison = compare_reports(old_report, new_report, history, rules);
  comparison.old_label = old_path;
  comparison.new_label = new_path;
  return deliver_comparison(comparison, rules.thresholds, destination);
}

}  // namespace

Command compare_command() {
  const std::vector<Option> options = {
      {"OLD", "", "The baseline: a report, or Google Benchmark's JSON"},
      {"NEW", "", "The report to judge"},
      {"--history", "FILE", "Other runs of the old code, as evidence of drift", Arity::many},
      {"--drift", "PERCENT",
       "How far best times may drift apart where no history tells. Default: 25%"},
      {"--config", "FILE", "Take `threshold` and `thresholds` from this config"},
  };
  return {"compare",
          "Judge two stored reports",
          options + gate_options(),
          {{"Judge a run against yesterday's", "compare old.json new.json"},
           {"See smaller changes, given earlier runs",
            "compare old.json new.json --history nightly/*.json -o comparison.json"}},
          compare_stored};
}

}  // namespace gpukit
