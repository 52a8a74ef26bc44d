// Reads nvbench's JSON as a report.
#include <algorithm>
#include <map>

#include "driver/documents/documents.hpp"
#include "driver/documents/imports.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {
namespace {

/// nvbench writes null for an empty list.
std::vector<JsonValue> nvbench_list(const JsonObject& object, std::string_view key) {
  const auto list = object.find(key);
  return list ? list->items() : std::vector<JsonValue>{};
}

/// The figures of one state, by tag.
class NvbenchSummaries {
 public:
  explicit NvbenchSummaries(const JsonObject& state) {
    for (const JsonValue& item : nvbench_list(state, "summaries")) {
      const JsonObject summary(item);
      for (const JsonValue& entry : nvbench_list(summary, "data")) {
        const JsonObject datum(entry);
        const auto value = datum.find("value");
        if (value && datum.at("name").text() == "value") {
          values_.emplace(summary.at("tag").text(), *value);
        }
      }
    }
  }

  /// Nothing unless it is finite. Numbers are strings, such as `inf` for the noise of one sample.
  [[nodiscard]] std::optional<double> find(const std::string& tag) const {
    const auto found = values_.find(tag);
    if (found == values_.end()) return std::nullopt;
    const std::string text = folded(found->second.text());
    if (text.ends_with("nan") || text.find("inf") != std::string::npos) return std::nullopt;
    return found->second.real();
  }

 private:
  std::map<std::string, JsonValue> values_;
};

struct NvbenchClock {
  std::string measurement;
  std::string device;
  std::string id_suffix;  ///< Keeps times that are measured in different ways from being paired.
};

void add_nvbench_timing(const JsonValue& state, Result& result) {
  static const std::vector<NvbenchClock> clocks{
      {"nv/cold/", "gpu", ""}, {"nv/batch/", "gpu", "/batch"}, {"nv/cpu_only/", "cpu", "/cpu"}};
  const NvbenchSummaries summaries{JsonObject(state)};
  for (const auto& [measurement, device, id_suffix] : clocks) {
    const std::string time = std::string(measurement).append("time/").append(device);
    const double mean = summaries.find(time + "/mean").value_or(0);
    if (mean == 0) continue;
    check_seconds(mean, state, "the mean time");
    result.spec.id += id_suffix;
    result.status = Status::passed;
    Timing& timing = result.timing.emplace();
    // Older releases give only the mean, as all do for a batch.
    timing.median_s = summaries.find(time + "/median").value_or(mean);
    check_seconds(timing.median_s, state, "the median time");
    const double least = summaries.find(time + "/min").value_or(0);
    timing.min_s = least > 0 ? std::min(least, timing.median_s) : timing.median_s;
    check_seconds(timing.min_s, state, "the least time");
    timing.rounds.emplace_back().samples_s = {timing.median_s};
    const double noise = summaries.find(time + "/stdev/relative").value_or(-1);
    const double count = summaries.find(measurement + "sample_size").value_or(0);
    if (noise >= 0 && noise < 1e6 && count > 1) {
      timing.summary = {mean, noise * mean, static_cast<std::int64_t>(std::min(count, 1e15))};
    }
    const auto bandwidth = summaries.find(measurement + "bw/global/bytes_per_second");
    if (bandwidth > 0) result.bytes_per_second = bandwidth;
    return;
  }
  result.message = "it has no time; did it throw or time out?";
}

/// A state's name is its axes, as in `Device=0 T=F32 Elements=2^20`.
Result nvbench_result(const std::string& benchmark, const JsonValue& json) {
  const JsonObject state(json);
  const FieldReader field{state};
  Result result;
  result.spec.id = result.spec.workload = benchmark;
  std::string axes;
  bool is_skipped = false;
  field("name", axes);
  field("is_skipped", is_skipped);
  for (const std::string& word : split(axes, ' ')) {
    if (!word.empty()) result.spec.id += (word.find('=') == std::string::npos ? ' ' : '/') + word;
  }
  if (is_skipped) {
    result.status = Status::unsupported;
    result.message = "it was skipped";
    field("skip_reason", result.message);
  } else {
    add_nvbench_timing(json, result);
  }
  return result;
}

Context nvbench_context(const JsonObject& file) {
  Context context;
  context.command = CommandKind::nvbench;
  const JsonObject meta(file.at("meta"));
  const std::vector<JsonValue> argv = nvbench_list(meta, "argv");
  if (!argv.empty()) context.executable = argv.front().text();
  const JsonObject versions(meta.at("version"));
  const JsonValue major = JsonObject(versions.at("json")).at("major");
  if (major.real() != 1) major.fail("gpukit-bench reads version 1 of nvbench's JSON");
  if (const auto nvbench = versions.find("nvbench")) {
    const JsonObject version(*nvbench);
    FieldReader{version}("string", context.properties["nvbench"]);
  }
  std::vector<std::string> devices;
  for (const JsonValue& device : nvbench_list(file, "devices")) {
    devices.push_back(JsonObject(device).at("name").text());
  }
  context.properties["device"] = joined(devices);
  return context;
}

}  // namespace

Report report_from_nvbench(const JsonObject& file) {
  Report report;
  report.complete = true;
  report.context = nvbench_context(file);
  for (const JsonValue& item : nvbench_list(file, "benchmarks")) {
    const JsonObject benchmark(item);
    const std::string name(trimmed(benchmark.at("name").text()));
    if (name.empty()) item.fail("the benchmark has no name");
    for (const JsonValue& state : nvbench_list(benchmark, "states")) {
      report.results.push_back(nvbench_result(name, state));
    }
  }
  number_repeated_ids(report.results);
  return report;
}

}  // namespace gpukit
