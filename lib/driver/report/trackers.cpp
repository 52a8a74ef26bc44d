// A run's timings for the tools that track them: Google Benchmark's scripts, Bencher and
// github-action-benchmark.
#include <fmt/format.h>

#include <algorithm>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/formats.hpp"
#include "driver/stats/statistics.hpp"
#include "gpukit/io/json_writer.hpp"

namespace gpukit {
namespace {

constexpr double nanoseconds_per_second = 1e9;

/// None of these tools honours an error flag: each would take a failed case for a fast one.
Rendering with_omissions(JsonWriter& json, const Report& report) {
  Rendering rendering{json.take()};
  std::vector<const Result*> left_out;
  std::size_t unchecked = 0;
  for (const Result& result : report.results) {
    if (!result.timing) left_out.push_back(&result);
    if (result.timing && result.status == Status::unchecked) ++unchecked;
  }
  if (!left_out.empty()) {
    rendering.warnings.push_back(fmt::format("left out {} with no timing, such as {} ({})",
                                             counted(left_out.size(), "case"), left_out[0]->spec.id,
                                             name_of(left_out[0]->status)));
  }
  if (unchecked > 0) {
    rendering.warnings.push_back(counted(unchecked, "unchecked case") +
                                 " kept, though a wrong result would not be noticed");
  }
  if (!report.complete) rendering.warnings.emplace_back("the run is not complete");
  return rendering;
}

void write_gbench_context(JsonWriter& json, const Context& context) {
  json.begin_object();
  json.key("date").string(context.date);
  json.key("host_name").string(printable(context.host));
  json.key("executable").string("gpukit-bench");
  json.key("num_cpus").integer(context.cores);
  json.key("caches").begin_array();
  for (const Cache& cache : context.caches) {
    json.begin_object();
    json.key("type").string(cache.level == 1 ? "Data" : "Unified");
    json.key("level").integer(cache.level);
    json.key("size").integer(cache.bytes);
    json.key("num_sharing").integer(std::max(1, context.cores / std::max(1, cache.instances)));
    json.end_object();
  }
  json.end_array();
  for (const auto& [key, value] : context.tags)
    json.key("tag." + printable(key)).string(printable(value));
  json.end_object();
}

/// Each round is a repetition. Only wall time is measured, so it stands for `cpu_time` too.
void write_gbench_rows(JsonWriter& json, const Result& result) {
  std::vector<Round> rounds = result.timing->rounds;
  if (rounds.empty()) rounds.emplace_back().samples_s = {result.timing->median_s};
  for (std::int64_t i = 0; i < std::ssize(rounds); ++i) {
    const double seconds = median(rounds[i].samples_s);
    json.begin_object();
    json.key("name").string(printable(result.spec.id));
    json.key("run_name").string(printable(result.spec.id));
    json.key("run_type").string("iteration");
    json.key("repetitions").integer(std::ssize(rounds));
    json.key("repetition_index").integer(i);
    json.key("threads").integer(1);
    json.key("iterations").integer(rounds[i].batch * std::ssize(rounds[i].samples_s));
    json.key("real_time").real(seconds * nanoseconds_per_second);
    json.key("cpu_time").real(seconds * nanoseconds_per_second);
    json.key("time_unit").string("ns");
    if (result.bytes_per_second && result.bytes) {
      json.key("bytes_per_second").real(static_cast<double>(*result.bytes) / seconds);
    }
    if (result.flops_per_second && result.flops) {
      json.key("flops_per_second").real(static_cast<double>(*result.flops) / seconds);
    }
    if (result.status == Status::unchecked) json.key("label").string("unchecked");
    json.end_object();
  }
}

void write_bmf_measure(JsonWriter& json, std::string_view name, double value,
                       const std::optional<Interval>& bounds) {
  json.key(name).begin_object();
  json.key("value").real(value);
  if (bounds) {
    json.key("lower_value").real(bounds->low);
    json.key("upper_value").real(bounds->high);
  }
  json.end_object();
}

std::optional<Interval> interval_in_nanoseconds(const Timing& timing) {
  if (!timing.ci_low_s || !timing.ci_high_s) return std::nullopt;
  return Interval{*timing.ci_low_s * nanoseconds_per_second,
                  *timing.ci_high_s * nanoseconds_per_second};
}

}  // namespace

Rendering gbench_json(const Report& report) {
  JsonWriter json(2);
  json.begin_object();
  write_gbench_context(json.key("context"), report.context);
  json.key("benchmarks").begin_array();
  for (const Result& result : report.results) {
    if (result.timing) write_gbench_rows(json, result);
  }
  json.end_array();
  json.end_object();
  return with_omissions(json, report);
}

Rendering bmf_json(const Report& report) {
  JsonWriter json(1);
  json.begin_object();
  for (const Result& result : report.results) {
    if (!result.timing) continue;
    const double time = result.timing->median_s * nanoseconds_per_second;
    const std::optional<Interval> bounds = interval_in_nanoseconds(*result.timing);
    json.key(printable(result.spec.id)).begin_object();
    write_bmf_measure(json, "latency", time, bounds);
    const auto write_rate = [&](std::string_view name, double rate) {
      std::optional<Interval> rates;
      if (bounds) rates = Interval{rate * time / bounds->high, rate * time / bounds->low};
      write_bmf_measure(json, name, rate, rates);
    };
    if (result.bytes_per_second) write_rate("bytes-per-second", *result.bytes_per_second);
    if (result.flops_per_second) write_rate("flops-per-second", *result.flops_per_second);
    // The format has no place for a remark.
    if (result.status == Status::unchecked) write_bmf_measure(json, "unchecked", 1, {});
    json.end_object();
  }
  json.end_object();
  return with_omissions(json, report);
}

Rendering github_action_json(const Report& report) {
  JsonWriter json(1);
  json.begin_array();
  for (const Result& result : report.results) {
    if (!result.timing) continue;
    json.begin_object();
    json.key("name").string(printable(result.spec.id));
    json.key("unit").string("ns");
    json.key("value").real(result.timing->median_s * nanoseconds_per_second);
    if (const auto bounds = interval_in_nanoseconds(*result.timing)) {
      json.key("range").string(three_digits(bounds->low) + " to " + three_digits(bounds->high));
    }
    std::string extra = counted(result.timing->rounds.size(), "round");
    if (result.bytes_per_second) add_to_list(extra, bandwidth_text(*result.bytes_per_second));
    if (result.flops_per_second) add_to_list(extra, flop_rate_text(*result.flops_per_second));
    if (result.status == Status::unchecked) add_to_list(extra, "unchecked");
    json.key("extra").string(extra);
    json.end_object();
  }
  json.end_array();
  return with_omissions(json, report);
}

}  // namespace gpukit
