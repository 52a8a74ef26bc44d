// Reads Google Benchmark's JSON as a report.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory_resource>

#include "driver/documents/documents.hpp"
#include "driver/documents/imports.hpp"
#include "gpukit/core/median.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {
namespace {

/// The members of a row that are read.
enum class RowKey {
  name,
  family,
  instance,
  run_name,
  run_type,
  repetitions,
  real_time,
  time_unit,
  aggregate_name,
  error_occurred,
  error_message,
  skipped,
  skip_message,
  bytes_per_second,
  flops_per_second,
  flops,
  threads
};
constexpr auto enum_names(RowKey) {
  return names("name", "family_index", "per_family_instance_index", "run_name", "run_type",
               "repetitions", "real_time", "time_unit", "aggregate_name", "error_occurred",
               "error_message", "skipped", "skip_message", "bytes_per_second", "flops_per_second",
               "flops", "threads");
}

/// One entry of `benchmarks`: a repetition, or an aggregate of them.
class GbenchRow {
 public:
  /// Users' counters follow Google Benchmark's own keys, and may repeat them. So the first counts.
  explicit GbenchRow(const JsonValue& json) {
    json.for_each_member([&](std::string_view key, const JsonValue& value) {
      if (key.empty() || key.front() < '0' || key.back() < '0') key = trimmed(key);
      if (key.size() >= keys_by_size.size()) return;
      for (unsigned left = keys_by_size[key.size()]; left != 0; left &= left - 1) {
        const int i = std::countr_zero(left);
        if (members_[i] || (key[0] | ' ') != keys[i][0]) continue;
        if (key != keys[i] && !same_name(key, keys[i])) continue;
        // The file does not say which counters are rates. By custom `FLOPS` is, and `flops` not.
        if (static_cast<RowKey>(i) == RowKey::flops && key != "FLOPS") continue;
        members_[i] = value;
        break;
      }
    });
  }

  [[nodiscard]] const JsonValue* find(RowKey key) const {
    const std::optional<JsonValue>& member = members_[static_cast<std::size_t>(key)];
    return member && !member->is_missing() ? &*member : nullptr;
  }

  template <class T>
  [[nodiscard]] T value_or(RowKey key, T value = {}) const {
    if (const JsonValue* json = find(key)) read_json(*json, value);
    return value;
  }

  /// 0 in place of NaN and infinity, as for a loop that was optimised away.
  [[nodiscard]] double number(RowKey key) const {
    const JsonValue* json = find(key);
    return json == nullptr || json->is_infinite() ? 0 : json->real();
  }

  [[nodiscard]] double seconds(int factor) const {
    constexpr std::array<double, 4> per_second{1e9, 1e6, 1e3, 1};
    static const std::vector<std::string> units{"ns", "us", "ms", "s"};
    const double time = number(RowKey::real_time) * std::max(factor, 1);
    if (time == 0) return 0;
    const JsonValue* unit = find(RowKey::time_unit);
    const auto index_of = [](std::string_view text) {
      return index_of_name("time unit", text, units);
    };
    const double seconds = time / per_second[unit == nullptr ? 0 : unit->parse(index_of)];
    check_seconds(seconds, *find(RowKey::real_time), "real_time");
    return seconds;
  }

  /// The benchmark's name, and that of the aggregate, which is empty for a repetition.
  [[nodiscard]] std::pair<std::string, std::string> names_of() const {
    std::string name = value_or<std::string>(RowKey::name);
    std::string run_type = value_or<std::string>(RowKey::run_type);
    if (run_type != "iteration") run_type = folded(run_type);
    if (run_type == "iteration") return {std::move(name), ""};
    const std::size_t mark = name.rfind('_');
    const std::string suffix = mark == std::string::npos ? "" : name.substr(mark + 1);
    if (run_type == "aggregate") {
      return {value_or(RowKey::run_name, name.substr(0, mark)),
              value_or(RowKey::aggregate_name, suffix.empty() ? "unknown" : suffix)};
    }
    // Before `run_type` existed, only a suffix marked an aggregate.
    constexpr auto suffixes = names("mean", "median", "stddev", "cv", "BigO", "RMS");
    if (std::find(suffixes.begin(), suffixes.end(), suffix) == suffixes.end()) return {name, ""};
    return {name.substr(0, mark), suffix};
  }

 private:
  static constexpr auto keys = enum_names(RowKey{});
  /// A bit for each key of each length.
  static constexpr auto keys_by_size = [] {
    std::array<unsigned, 32> bits{};
    for (std::size_t i = 0; i < keys.size(); ++i) bits.at(keys[i].size()) |= 1U << i;
    return bits;
  }();
  std::array<std::optional<JsonValue>, keys.size()> members_;
};

/// The rows of one benchmark.
struct GbenchBenchmark {
  std::string name;
  std::pair<double, double> registered;  ///< Its family, and its place in that.
  Status status = Status::passed;
  std::string message = {};
  std::vector<double> repetitions = {};
  double median_s = 0;
  RepetitionSummary summary = {};
  bool has_deviation = false;
  std::vector<double> bytes_per_second = {};
  std::vector<double> flops_per_second = {};

  void add(const GbenchRow& row, const std::string& aggregate, bool divided_by_threads) {
    const bool is_divided = divided_by_threads && name.find("/threads:") != std::string::npos;
    const double seconds = row.seconds(is_divided ? row.value_or(RowKey::threads, 1) : 1);
    if (row.value_or(RowKey::error_occurred, false)) {
      stop(Status::error, row.value_or<std::string>(RowKey::error_message, "it reported an error"));
    } else if (row.value_or(RowKey::skipped, false)) {
      stop(Status::unsupported, row.value_or<std::string>(RowKey::skip_message, "it was skipped"));
    } else if (aggregate == "stddev") {
      summary.deviation_s = seconds;
      summary.count = row.value_or<std::int64_t>(RowKey::repetitions);
      has_deviation = row.find(RowKey::real_time) != nullptr;
    } else if (seconds == 0) {
      stop(Status::error, "its real_time is missing, 0 or not finite");
    } else {
      if (aggregate.empty()) repetitions.push_back(seconds);
      if (aggregate == "median") median_s = seconds;
      if (aggregate == "mean") summary.mean_s = seconds;
      if (aggregate.empty() || repetitions.empty()) add_rates(row);
    }
  }

  void add_rates(const GbenchRow& row) {
    const double bytes = row.number(RowKey::bytes_per_second);
    const double flops = std::max(row.number(RowKey::flops_per_second), row.number(RowKey::flops));
    if (bytes > 0) bytes_per_second.push_back(bytes);
    if (flops > 0) flops_per_second.push_back(flops);
  }

  void stop(Status why, std::string text) {
    if (status == Status::error) return;
    status = why;
    message = std::move(text);
  }
};

void fill_result(GbenchBenchmark& benchmark, Result& result) {
  std::vector<double>& times = benchmark.repetitions;
  const bool has_only_aggregates = times.empty();
  if (has_only_aggregates) {
    times = {benchmark.median_s > 0 ? benchmark.median_s : benchmark.summary.mean_s};
  }
  if (benchmark.status == Status::passed && times.front() == 0) {
    benchmark.stop(Status::error, "it has a deviation, but no time");
  }
  result.spec.workload = benchmark.name.substr(0, benchmark.name.find('/'));
  result.spec.id = std::move(benchmark.name);
  result.status = benchmark.status;
  result.message = std::move(benchmark.message);
  if (result.status != Status::passed) return;

  Timing& timing = result.timing.emplace();
  timing.min_s = *std::min_element(times.begin(), times.end());
  if (times.size() == 1) {  // Most files, and a million times over in a long history.
    timing.median_s = times.front();
    timing.rounds.emplace_back().samples_s = std::move(times);
  } else {
    for (const double time : times) timing.rounds.emplace_back().samples_s = {time};
    timing.median_s = median(std::move(times));
  }
  const RepetitionSummary& summary = benchmark.summary;
  if (has_only_aggregates && benchmark.has_deviation && summary.count > 1 && summary.mean_s > 0) {
    timing.summary = summary;
  }
  if (!benchmark.bytes_per_second.empty()) {
    result.bytes_per_second = median(std::move(benchmark.bytes_per_second));
  }
  if (!benchmark.flops_per_second.empty()) {
    result.flops_per_second = median(std::move(benchmark.flops_per_second));
  }
}

/// Up to 1.8, Google Benchmark divided a time by the threads once more than it has since. It names
/// its version from 1.8.4 on.
bool divides_by_threads(const Context& context) {
  const auto found = context.properties.find("library_version");
  if (found == context.properties.end()) return true;
  return found->second.starts_with("v1.8.") || found->second.starts_with("1.8.");
}

/// In the order in which they were registered, whatever the order in which they ran.
std::vector<GbenchBenchmark> benchmarks_in(const std::vector<JsonValue>& rows,
                                           bool divided_by_threads) {
  std::vector<GbenchBenchmark> benchmarks;
  benchmarks.reserve(rows.size());
  using Identity = std::pair<std::pair<double, double>, std::string_view>;
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::map<Identity, GbenchBenchmark*> known(&arena);
  for (const JsonValue& item : rows) {
    const GbenchRow row(item);
    auto [name, aggregate] = row.names_of();
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean" &&
        aggregate != "stddev") {
      continue;
    }
    if (const std::string_view bare = trimmed(name); bare != name) name = std::string(bare);
    if (name.empty()) item.fail("the benchmark has no name");
    const std::pair registered(row.number(RowKey::family), row.number(RowKey::instance));
    auto found = known.find({registered, name});
    if (found == known.end()) {
      GbenchBenchmark& added =
          benchmarks.emplace_back(GbenchBenchmark{std::move(name), registered});
      found = known.emplace_hint(known.end(), Identity{registered, added.name}, &added);
    }
    found->second->add(row, aggregate, divided_by_threads);
  }
  if (!std::ranges::is_sorted(benchmarks, {}, &GbenchBenchmark::registered)) {
    std::ranges::stable_sort(benchmarks, {}, &GbenchBenchmark::registered);
  }
  return benchmarks;
}

}  // namespace

Report report_from_gbench(const JsonObject& file) {
  Report report;
  report.complete = true;
  if (const auto context = file.find("context")) {
    report.context = context_from_gbench(JsonObject(*context));
  }
  report.context.command = CommandKind::gbench;
  std::vector<GbenchBenchmark> benchmarks =
      benchmarks_in(file.at("benchmarks").items(), divides_by_threads(report.context));
  report.results.reserve(benchmarks.size());
  for (GbenchBenchmark& benchmark : benchmarks)
    fill_result(benchmark, report.results.emplace_back());
  number_repeated_ids(report.results);
  return report;
}

}  // namespace gpukit
