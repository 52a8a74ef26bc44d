// Reads Google Benchmark's JSON as a report.
#include <algorithm>
#include <array>
#include <map>

#include "gpukit/documents/documents.hpp"
#include "gpukit/documents/report_json.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {
namespace {

/// Google Benchmark writes users' counters and context after its own keys, and does not check that
/// they differ. So the first of two keys counts.
std::optional<JsonValue> first_member(const JsonObject& object, std::string_view name) {
  for (const JsonObject::Member& member : object.members()) {
    if (!same_name(member.name, name)) continue;
    return member.value.is_missing() ? std::nullopt : std::optional(member.value);
  }
  return std::nullopt;
}

template <class T>
T member_or(const JsonObject& object, std::string_view name, T value = {}) {
  if (const auto json = first_member(object, name)) read_json(*json, value);
  return value;
}

struct RowName {
  std::string benchmark;
  std::string aggregate;  ///< Empty for a repetition.
};

/// Before `run_type` existed, only a suffix marked an aggregate.
RowName name_of_row(const JsonObject& row) {
  const std::string name = member_or<std::string>(row, "name");
  const std::string run_type = folded(member_or<std::string>(row, "run_type"));
  if (run_type == "iteration") return {name, ""};
  const std::size_t mark = name.rfind('_');
  const std::string suffix = mark == std::string::npos ? "" : name.substr(mark + 1);
  if (run_type == "aggregate") {
    return {member_or(row, "run_name", name.substr(0, mark)),
            member_or(row, "aggregate_name", suffix.empty() ? "unknown" : suffix)};
  }
  constexpr auto suffixes = names("mean", "median", "stddev", "cv", "BigO", "RMS");
  if (std::find(suffixes.begin(), suffixes.end(), suffix) == suffixes.end()) return {name, ""};
  return {name.substr(0, mark), suffix};
}

/// Nothing where the time is NaN, infinite or 0, as for a loop that was optimised away.
std::optional<double> seconds_of_row(const JsonObject& row) {
  const auto time = first_member(row, "real_time");
  if (!time || folded(time->text()).ends_with("infinity") || time->real() == 0) return std::nullopt;
  constexpr std::array<double, 4> per_second{1e9, 1e6, 1e3, 1};
  std::size_t unit = 0;
  if (const auto name = first_member(row, "time_unit")) {
    unit = name->parse([](std::string_view text) {
      return index_of_name("time unit", text, {"ns", "us", "ms", "s"});
    });
  }
  const double seconds = time->real() / per_second[unit];
  check_seconds(seconds, *time, "real_time");
  return seconds;
}

/// The rows of one benchmark.
struct Benchmark {
  std::string name;
  Status status = Status::passed;
  std::string message = {};
  std::vector<double> repetitions = {};
  std::optional<double> aggregate = {};  ///< The median, else the mean.
  std::vector<double> bytes_per_second = {};

  void add(const JsonObject& row, const std::string& aggregate_name) {
    const auto seconds = seconds_of_row(row);
    if (member_or(row, "error_occurred", false)) {
      stop(Status::error, member_or<std::string>(row, "error_message", "it reported an error"));
    } else if (member_or(row, "skipped", false)) {
      stop(Status::unsupported, member_or<std::string>(row, "skip_message", "it was skipped"));
    } else if (!seconds) {
      stop(Status::error, "its real_time is missing, 0 or not finite");
    } else if (aggregate_name.empty()) {
      repetitions.push_back(*seconds);
      const auto rate = first_member(row, "bytes_per_second");
      if (rate && !folded(rate->text()).ends_with("infinity") && rate->real() > 0) {
        bytes_per_second.push_back(rate->real());
      }
    } else if (aggregate_name == "median" || !aggregate) {
      aggregate = seconds;
    }
  }

  void stop(Status why, std::string text) {
    if (status == Status::error) return;
    status = why;
    message = std::move(text);
  }
};

double middle_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2] / 2 + values[(values.size() - 1) / 2] / 2;
}

Result result_of(const Benchmark& benchmark) {
  Result result;
  result.spec.id = benchmark.name;
  result.spec.workload = benchmark.name.substr(0, benchmark.name.find('/'));
  result.status = benchmark.status;
  result.message = benchmark.message;
  if (result.status != Status::passed) return result;

  std::vector<double> times = benchmark.repetitions;
  if (times.empty()) times.push_back(*benchmark.aggregate);
  Timing& timing = result.timing.emplace();
  timing.median_s = middle_of(times);
  timing.min_s = *std::min_element(times.begin(), times.end());
  for (const double time : times) timing.rounds.emplace_back().samples_s = {time};
  if (!benchmark.bytes_per_second.empty()) {
    result.bytes_per_second = middle_of(benchmark.bytes_per_second);
  }
  return result;
}

Context context_of(const JsonObject& json) {
  Context context;
  context.host = member_or<std::string>(json, "host_name");
  context.date = member_or<std::string>(json, "date");
  context.cores = member_or(json, "num_cpus", 0);
  if (const auto caches = first_member(json, "caches")) {
    for (const JsonValue& item : caches->items()) {
      const JsonObject cache(item);
      if (member_or<std::string>(cache, "type") == "Instruction") continue;
      const int sharing = std::max(1, member_or(cache, "num_sharing", 1));
      context.caches.push_back({member_or(cache, "level", 0),
                                member_or<std::int64_t>(cache, "size"),
                                std::max(1, context.cores / sharing)});
      settle(context.caches.back(), item);
    }
  }
  if (folded(member_or<std::string>(json, "library_build_type")) == "debug") {
    context.warnings.push_back({"debug_build", "Google Benchmark itself was a debug build"});
  }
  if (member_or(json, "cpu_scaling_enabled", false)) {
    context.warnings.push_back({"frequency_scaling", "CPU frequency scaling was on"});
  }
  return context;
}

}  // namespace

Report report_from_gbench(const JsonValue& json) {
  const JsonObject object(json);
  std::vector<Benchmark> benchmarks;
  std::map<std::string, std::size_t> index_of;
  for (const JsonValue& item : object.at("benchmarks").items()) {
    const JsonObject row(item);
    const auto [name, aggregate] = name_of_row(row);
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean") continue;
    if (trimmed(name).empty()) item.fail("the benchmark has no name");
    const auto [known, is_new] =
        index_of.try_emplace(std::string(trimmed(name)), benchmarks.size());
    if (is_new) benchmarks.push_back({known->first});
    benchmarks[known->second].add(row, aggregate);
  }

  Report report;
  report.complete = true;
  if (const auto context = object.find("context"))
    report.context = context_of(JsonObject(*context));
  report.context.command = gbench_command;
  for (const Benchmark& benchmark : benchmarks) report.results.push_back(result_of(benchmark));
  return report;
}

}  // namespace gpukit
