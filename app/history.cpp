// The `history` subcommand: finds the changes in a series of stored reports.
#include "driver/judge/history.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "driver/documents/dates.hpp"
#include "driver/documents/documents.hpp"
#include "driver/documents/folders.hpp"
#include "driver/plan/plan.hpp"
#include "driver/report/history_views.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/input.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "judging.hpp"
#include "selection.hpp"
#include "stored_files.hpp"

namespace gpukit {
namespace {

HistoryRules history_rules(const Arguments& arguments) {
  HistoryRules rules{thresholds_of(load_settings(selection_from(arguments, "ci")))};
  rules.recent = static_cast<int>(
      arguments.parsed("--recent", parse_integer, int{least_repeats}, 1'000'000'000)
          .value_or(rules.recent));
  const auto parse_order = [](std::string_view name) {
    return parse_name<RunOrder>("order", name);
  };
  rules.order = arguments.parsed("--order", parse_order).value_or(rules.order);
  rules.accepted = arguments.values("--accept");
  rules.excuses = excuses_from(arguments);
  return rules;
}

void note_unused_commits(const std::vector<std::string>& accepted, const Archive& archive) {
  for (const std::string& word : accepted) {
    const auto is_named = [&](const StoredRun& run) {
      return word == run.file || names_commit(word, archive.text(run.commit));
    };
    if (std::ranges::none_of(archive.runs(), is_named)) {
      note("--accept: no run is of the commit " + in_quotes(word));
    }
  }
}

/// A path that does not exist is a mistake in the command, but one bad file among many is not.
Archive read_archive(const Arguments& arguments, const Destination& destination, Reading& reading) {
  if (!arguments.has("PATH"))
    throw InputError("history needs a PATH: a report, or a folder of them");
  Renames renames(arguments);
  Archive archive;
  std::vector<Warning>& warnings = reading.warnings;
  const auto take = [&](const std::string& file, Report report) {
    if (same_name(arguments.value("--order").value_or("commit"), "commit")) {
      at_place(input_name(file), [&] { check_commit_date(report.context.commit_date); });
    }
    renames.apply(report);
    if (const auto original = archive.add(file, report)) {
      warnings.push_back(
          {"duplicate", input_name(file) + ": left out, as a copy of " + input_name(*original)});
      reading.left_out.push_back(file);
    }
  };
  for (const std::string& path : arguments.values("PATH")) {
    destination.protect(path);
    try {
      std::ranges::move(read_reports(path, destination, warnings, take),
                        std::back_inserter(reading.left_out));
    } catch (const InputError& error) {
      std::error_code ignored;
      if (is_folder(path) || !std::filesystem::exists(path, ignored)) throw;
      warnings.push_back({"unreadable", error.what()});
      reading.left_out.push_back(path);
    }
  }
  if (archive.runs().empty() && !warnings.empty()) {
    throw InputError("no file is a report. " + warnings.front().message);
  }
  renames.note_unused();
  return archive;
}

ExitCode find_changes(const Arguments& arguments) {
  const HistoryRules rules = history_rules(arguments);
  const Destination destination(arguments.value("--output"));
  if (const auto config = arguments.value("--config")) destination.protect(*config);
  Reading reading;
  const Archive archive = read_archive(arguments, destination, reading);
  note_unused_commits(rules.accepted, archive);
  const History history = judge_history(archive, rules, std::move(reading));

  std::vector<std::string> ids;
  for (const Track& track : history.tracks) {
    for (const CaseHistory& series : track.cases) ids.push_back(series.id);
  }
  note_unused_thresholds(rules.thresholds, ids);
  return exit_after(history.exit_code, [&] {
    destination.deliver([&] { return to_json(history); },
                        [&](const TerminalStyle& style) { return terminal_table(history, style); });
  });
}

}  // namespace

Command history_command() {
  const std::vector<std::string> orders = names_of(all_values<RunOrder>());
  const std::vector<Option> options = {
      {"PATH", "", "Reports, or folders of them: gpukit's, Google Benchmark's or nvbench's",
       Arity::many},
      {"--recent", "N", "Fail for a slowdown until N runs, 3 or more, have shown it. Default: 10"},
      {"--order", "ORDER", "By the date of the commit or the run, or as given. Default: commit",
       Arity::once, orders},
      {"--accept", "COMMIT", "List a change that this commit may have made, and fail no job for it",
       Arity::repeated},
      rename_option(),
      unlike_option(),
      {"--config", "FILE", "Take `threshold` and `thresholds` from this config"},
      output_option("Write the changes and the times as JSON; - for stdout"),
  };
  return {"history",
          "Find the commits at which times changed",
          options + excuse_options() + setting_options(SettingGroup::gate),
          {{"Judge a folder with a report for each commit", "history results"},
           {"Keep the result, for `report` to draw", "history results --recent 5 -o history.json"}},
          find_changes};
}

}  // namespace gpukit
