// Tells the kind of a file by its content, and reads it.
#include "driver/documents/documents.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "driver/documents/imports.hpp"
#include "driver/documents/report_json.hpp"
#include "gpukit/io/input.hpp"

namespace gpukit {
namespace {

/// SIGKILL can land inside the write of a line. The lines before it are whole.
void mend_partial(std::string& text) {
  const std::size_t last_break = text.rfind("}\n");
  const std::size_t head_end = text.find("\"results\":[\n");
  if (!text.starts_with(partial_start) || head_end == std::string::npos) return;
  if (text.ends_with("\n" + std::string(partial_tail))) return;
  text.resize(text.find('\n', last_break == std::string::npos ? head_end : last_break) + 1);
  text += partial_tail;
}

/// Several tools write a `benchmarks` list, and only its entries tell them apart.
Report imported_report(const JsonObject& object, const std::string& name) {
  const std::vector<JsonValue> entries = object.at("benchmarks").items();
  if (entries.empty())
    return object.has("meta") ? report_from_nvbench(object) : report_from_gbench(object);
  const JsonObject first(entries.front());
  const auto has_any = [&](const auto& keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return first.has(key); });
  };
  if (has_any(names("real_time", "cpu_time", "run_type", "error_occurred"))) {
    return report_from_gbench(object);
  }
  if (first.has("states") && object.has("meta")) return report_from_nvbench(object);
  throw InputError(name + ": this is " +
                   (first.has("stats") ? "pytest-benchmark's JSON" : "another tool's JSON") +
                   ", which gpukit-bench does not read. It reads its own reports, Google "
                   "Benchmark's JSON, and nvbench's from format version 1 on");
}

Document document_from_json(const JsonValue& json, const std::string& name) {
  const std::string expected =
      "expected the JSON that gpukit-bench writes with -o, or that of "
      "Google Benchmark or nvbench";
  if (!json.is_object()) throw InputError(name + ": this is not a report: " + expected);
  const JsonObject object(json);
  if (object.has("benchmarks")) return imported_report(object, name);
  if (object.has("schema_version")) {
    if (object.has("results")) return report_from_json(json);
    if (object.has("changes")) return history_from_json(json);
    if (object.has("verdict")) return comparison_from_json(json);
    if (object.has("members")) return fleet_from_json(json);
    check_schema_version(object.at("schema_version"), report_schema_version);
  }
  if (object.has("cases") && !object.has("verdict")) {
    throw InputError(name + ": this is a config, not a report: " + expected);
  }
  throw InputError(name + ": this is not a report, since it has no '" +
                   (object.has("schema_version") ? "results" : "schema_version") +
                   "': " + expected);
}

}  // namespace

Document parse_document(std::string text, const std::string& name) {
  if (name.ends_with(".partial")) mend_partial(text);
  try {
    const JsonDocument document(std::move(text), name);
    return document_from_json(document.root(), name);
  } catch (const std::bad_alloc&) {
    throw InputError(name + ": the file is too large for this memory");
  }
}

Document read_document(const std::string& path) {
  return parse_document(read_input(path, report_limit), input_name(path));
}

Report read_report(const std::string& path) {
  Document document = read_document(path);
  if (Report* report = std::get_if<Report>(&document)) return std::move(*report);
  constexpr auto kinds = names("report", "comparison", "fleet's result", "history");
  throw InputError(input_name(path) + ": this is a " + std::string(kinds[document.index()]) +
                   ", not a report: expected what `gpukit-bench run -o FILE` writes");
}

}  // namespace gpukit
