// Times a Google Benchmark program, with a process for each benchmark.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "driver/documents/documents.hpp"
#include "driver/launch/program_run.hpp"
#include "gpukit/io/json.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t most_benchmarks = 10'000;
constexpr std::size_t most_counters = 100;
constexpr std::size_t longest_benchmark_name = 2000;

/// What every release prints, and then exits with 0, if the filter leaves nothing.
constexpr std::string_view no_match_message = "Failed to match any benchmarks";

std::string filter_for(std::string_view name) {
  std::string filter = "--benchmark_filter=^";
  for (const char letter : name) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string::npos) filter += '\\';
    filter += letter;
  }
  return filter + '$';
}

std::string id_of_benchmark(std::string_view name) { return printable(trimmed(name)); }

/// Every number in a row that is not one of Google Benchmark's own is a counter.
Counters counters_in(const JsonObject& row) {
  constexpr auto own = names("family_index", "per_family_instance_index", "repetitions",
                             "repetition_index", "threads", "iterations", "real_time", "cpu_time");
  Counters counters;
  for (const auto& [name, key, value] : row.members()) {
    if (value.is_string() || std::count(own.begin(), own.end(), name) > 0) continue;
    try {
      if (const double number = value.real(); std::isfinite(number)) counters.emplace(name, number);
    } catch (const InputError&) {
      continue;
    }
    if (counters.size() == most_counters) break;
  }
  return counters;
}

/// Of each benchmark, in the order of registration: those of its median, or else its first row.
std::vector<Counters> counters_of_benchmarks(const std::string& json) {
  const JsonDocument document(json, "its JSON");
  std::map<std::pair<double, double>, Counters> by_place;
  for (const JsonValue& item : JsonObject(document.root()).at("benchmarks").items()) {
    const JsonObject row(item);
    // A counter may repeat a key, and the first then counts.
    std::map<std::string, JsonValue> first;
    for (const JsonObject::Member& member : row.members()) first.emplace(member.name, member.value);
    const auto number = [&](const char* key) {
      return first.contains(key) ? first.at(key).real() : 0;
    };
    const std::pair place(number("family_index"), number("per_family_instance_index"));
    const auto aggregate = first.find("aggregate_name");
    if (!by_place.contains(place) ||
        (aggregate != first.end() && aggregate->second.text() == "median")) {
      by_place[place] = counters_in(row);
    }
  }
  std::vector<Counters> counters;
  counters.reserve(by_place.size());
  for (auto& entry : by_place) counters.push_back(std::move(entry.second));
  return counters;
}

Outcome outcome_of_benchmark(const Result& result) {
  std::vector<double> samples_s;
  if (result.timing) {
    for (const Round& round : result.timing->rounds) samples_s.push_back(round.samples_s.front());
  }
  Outcome outcome = unchecked_outcome(id_of_benchmark(result.spec.id), samples_s);
  if (samples_s.empty()) {
    outcome.status = result.status;
    outcome.message = result.message;
    outcome.round.reset();
  }
  return outcome;
}

class GbenchProgram final : public ForeignProgram {
 public:
  using ForeignProgram::ForeignProgram;

  std::vector<std::string> find_cases() override {
    // Asking for no benchmark shows that it is Google Benchmark, and what it prints anyway.
    const ProgramRun empty = list({filter_for("")});
    if ((empty.last_output + empty.standard_output).find(no_match_message) == std::string::npos) {
      throw NoAnswer(Status::error,
                     with_last_output("does not take Google Benchmark's flags", empty.last_output));
    }
    const std::vector<std::string_view> banner_lines = lines_of(empty.standard_output);
    const std::set<std::string_view> banner(banner_lines.begin(), banner_lines.end());

    const ProgramRun listing = list({});
    std::vector<std::string> ids;
    std::map<std::string, int> holders;
    for (const std::string_view name : lines_of(listing.standard_output)) {
      std::string id = id_of_benchmark(name);
      if (id.empty() || banner.contains(name)) continue;
      if (const int count = ++holders[id]; count > 1) id += fmt::format("#{}", count);
      if (names_.emplace(id, name).second) ids.push_back(id);
    }
    return ids;
  }

  [[nodiscard]] Outcomes measure(const Request& request) const override {
    const ResultFile results;
    std::vector<std::string> arguments = options().arguments;
    std::ranges::move(flags_for(request.spec.id), std::back_inserter(arguments));
    // In front, so that the user's own wins. Only releases from 1.8 on would take a unit.
    const double budget_s = request.sampling.value_or(Sampling{}).budget_s;
    const auto first_flag = std::find_if(arguments.begin(), arguments.end(), [](const auto& word) {
      return word.starts_with("--benchmark_");
    });
    arguments.insert(first_flag, fmt::format("--benchmark_min_time={:.9f}", budget_s));
    arguments.insert(arguments.end(),
                     {"--benchmark_out=" + results.path(), "--benchmark_out_format=json"});
    const ProgramRun run = run_to_end(options(), arguments, environment_of(options()));

    const std::string json = results.contents();
    if (json.empty() && run.last_output.find(no_match_message) != std::string::npos) {
      Outcome stray;
      stray.id = request.spec.id;
      stray.status = Status::unsupported;
      stray.message = "the program printed this among its benchmarks, but has none of that name";
      return {{stray.id, stray}};
    }
    if (json.empty()) {
      throw NoAnswer(Status::error, with_last_output("wrote no results", run.last_output));
    }
    Outcomes outcomes = outcomes_from_gbench(json);
    for (auto& [id, outcome] : outcomes) {
      outcome.warnings.insert(outcome.warnings.end(), run.warnings.begin(), run.warnings.end());
    }
    return outcomes;
  }

  [[nodiscard]] bool times_all_cases_at_once() const override { return false; }

  [[nodiscard]] std::vector<std::string> flags_for(const std::string& id) const override {
    if (!names_.contains(id)) return {};
    return {filter_for(names_.at(id))};
  }

 private:
  [[nodiscard]] ProgramRun list(const std::vector<std::string>& flags) const {
    std::vector<std::string> arguments = options().arguments;
    arguments.emplace_back("--benchmark_list_tests=true");
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return run_to_end(options(), arguments, environment_of(options()), true);
  }

  static std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
      lines.push_back(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
      if (lines.size() <= most_benchmarks && lines.back().size() <= longest_benchmark_name)
        continue;
      throw NoAnswer(Status::error,
                     fmt::format("lists more than {} benchmarks, or a name of over {} bytes. Pass "
                                 "it a --benchmark_filter",
                                 most_benchmarks, longest_benchmark_name));
    }
    return lines;
  }

  std::map<std::string, std::string> names_;  ///< By id.
};

}  // namespace

Outcomes outcomes_from_gbench(const std::string& json) {
  try {
    const Document document = parse_document(json, "its JSON");
    const Report* report = std::get_if<Report>(&document);
    if (report == nullptr || report->context.command != CommandKind::gbench) {
      throw InputError("it is not Google Benchmark's JSON");
    }
    const std::vector<Counters> counters = counters_of_benchmarks(json);
    Outcomes outcomes;
    for (std::size_t i = 0; i < report->results.size(); ++i) {
      Outcome outcome = outcome_of_benchmark(report->results[i]);
      if (counters.size() == report->results.size()) outcome.counters = counters[i];
      outcomes.emplace(outcome.id, outcome);
    }
    return outcomes;
  } catch (const InputError& error) {
    throw NoAnswer(Status::error,
                   fmt::format("left results that cannot be read: {}", error.what()));
  }
}

std::unique_ptr<ForeignProgram> make_gbench_program(const ProgramOptions& options) {
  for (const std::string& word : options.arguments) {
    if (!word.starts_with("--benchmark_out") && !word.starts_with("--benchmark_list_tests"))
      continue;
    throw InputError(in_quotes(word) + " is set by gpukit-bench itself; use -o or --dry-run");
  }
  return std::make_unique<GbenchProgram>(options);
}

}  // namespace gpukit
