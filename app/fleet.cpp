// `fleet`: names the wrong, slow and missing nodes or devices.
#include "driver/judge/fleet.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>

#include "command.hpp"
#include "console.hpp"
#include "driver/documents/documents.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/output.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// Parsing takes nearly all the time, so this many reports are read side by side.
constexpr std::size_t reports_in_flight = 4;

FleetRules fleet_rules(const Arguments& arguments) {
  FleetRules rules;
  rules.expected_count = arguments.parsed("--expect-count", parse_integer, 1, 1'000'000);
  const auto fraction = [](const std::string& text) { return parse_fraction(text); };
  rules.threshold = arguments.parsed("--threshold", fraction).value_or(rules.threshold);
  if (const auto file = arguments.value("--expect")) rules.floors = read_expectations(*file);
  rules.max_age_s = arguments.parsed("--max-age", parse_seconds).value_or(rules.max_age_s);
  rules.mixed = arguments.has("--mixed");
  rules.allow_unchecked = arguments.has("--allow-unchecked");
  return rules;
}

/// A folder's reports, whole or not. A file stands for itself, and for what a killed run left
/// beside it: that is the later run, since one that ends removes it.
std::vector<std::string> reports_at(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) {
    if (!std::filesystem::is_regular_file(path + ".partial", error)) return {path};
    if (!std::filesystem::exists(path, error)) return {path + ".partial"};
    return {path, path + ".partial"};
  }
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    // A pipe would block.
    if (std::error_code ignored; entry.is_other(ignored)) continue;
    const std::string name = folded(entry.path().string());
    if (name.ends_with(".json") || name.ends_with(".json.partial")) files.push_back(entry.path());
  }
  if (error) throw InputError("cannot list " + in_quotes(path) + ": " + error.message());
  std::sort(files.begin(), files.end());
  return files;
}

/// Where `--write-floors` goes. It may replace floors, and nothing else.
std::optional<Output> floors_output(const Arguments& arguments) {
  return arguments.parsed("--write-floors", [&](const std::string& path) {
    const auto is_at = [&](const char* flag) {
      const std::optional<std::string> other = arguments.value(flag);
      return other && std::filesystem::weakly_canonical(std::filesystem::absolute(*other)) ==
                          std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    Output output(path);
    if (output.is_stdout() || is_at("--expect") || is_at("--output")) {
      throw InputError("it needs a file of its own, and " + in_quotes(path) + " is in use");
    }
    std::error_code error;
    if (std::filesystem::is_regular_file(path, error) && !std::filesystem::is_empty(path, error)) {
      at_place("only floors are replaced", [&] { return read_expectations(path); });
    }
    return output;
  });
}

/// Leaves out floors and an earlier verdict at `-o`, which a glob or a folder may well hold.
std::vector<std::string> report_files(const Arguments& arguments, const Destination& destination) {
  std::vector<std::string> files;
  std::set<std::string> partials;
  for (const std::string& path : arguments.values("REPORT")) {
    for (const std::string& file : reports_at(path)) {
      if (is_same_file(file, arguments.value("--expect").value_or(""))) continue;
      if (is_same_file(file, arguments.value("--write-floors").value_or(""))) continue;
      const bool is_output = destination.is_file() && is_same_file(file, destination.path());
      if (is_output && std::holds_alternative<Fleet>(read_document(file))) continue;
      destination.protect(file);
      if (file.ends_with(".partial")) {
        partials.insert(file);
      } else {
        files.push_back(file);
      }
    }
  }
  // The first report of a member gets its name, so the later run goes first.
  files.insert(files.begin(), partials.begin(), partials.end());
  if (files.empty()) throw InputError("no reports: name their files, or a folder of .json files");
  return files;
}

/// One bad file among many is a finding. If all are bad, the fault is with the command.
FleetSurvey survey_files(const std::vector<std::string>& files, FleetRules rules) {
  FleetSurvey survey(std::move(rules));
  std::size_t unreadable = 0;
  std::deque<std::future<Report>> reading;
  auto next = files.begin();
  for (const std::string& file : files) {
    while (next != files.end() && reading.size() < reports_in_flight) {
      reading.push_back(std::async(read_report, *next++));
    }
    try {
      survey.add(file, reading.front().get());
    } catch (const InputError& error) {
      if (++unreadable == files.size()) throw;
      survey.add_unreadable(file, error.what());
    }
    reading.pop_front();
  }
  return survey;
}

void write_floors(const Output& output, const FleetSurvey& survey, const Fleet& fleet) {
  if (fleet.exit_code != ExitCode::ok) {
    return note("--write-floors: nothing is written, since the fleet is not healthy");
  }
  const std::vector<Floor> floors = survey.floors_reached();
  if (floors.empty()) throw Error("--write-floors: no case in these reports has a bandwidth");
  output.write(to_json(floors, "Written by fleet. " + fleet.summary));
}

ExitCode judge_fleet(const Arguments& arguments) {
  FleetRules rules = fleet_rules(arguments);
  const Destination destination(arguments.value("--output"));
  destination.protect(arguments.value("--expect").value_or(""));
  const std::optional<Output> floors = floors_output(arguments);
  const FleetSurvey survey = survey_files(report_files(arguments, destination), std::move(rules));
  const Fleet fleet = survey.conclude();
  return exit_after(fleet.exit_code, [&] {
    destination.deliver([&] { return to_json(fleet); },
                        [&](const TerminalStyle& style) { return terminal_table(fleet, style); });
    if (floors) write_floors(*floors, survey, fleet);
  });
}

}  // namespace

Command fleet_command() {
  return {
      "fleet",
      "Name the wrong, slow and missing nodes or devices",
      {{"REPORT", "", "A report for each node or device, or a folder of them", Arity::many},
       {"--expect-count", "N", "How many must report (default: as many ranks as were launched)"},
       {"--expect", "FILE", "Floors for bandwidth, by case glob"},
       {"--write-floors", "FILE", "If the fleet is healthy, write floors that it meets"},
       {"--threshold", "PERCENT", "How far behind like hardware is slow (default: 10%)"},
       {"--max-age", "TIME", "How much older than the newest a report may be (default: 12h)"},
       {"--mixed", "", "Members with one CPU may differ in backends, threads, cases and inputs"},
       {"--allow-unchecked", "",
        "Judge the time of a case that lacks the check of its peers or floor"},
       output_option("Write the verdict as JSON, which `report` renders")},
      {{"Judge the reports of a job on 64 GPUs", "fleet reports/ --expect-count 64"},
       {"Hold each to the site's floors too", "fleet reports/ --expect floors.json -o fleet.json"}},
      judge_fleet};
}

}  // namespace gpukit
