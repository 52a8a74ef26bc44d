// Reads the context of Google Benchmark's JSON, with what Kokkos's benchmarks add to it.
#include <fmt/format.h>

#include <algorithm>
#include <memory_resource>
#include <set>

#include "driver/documents/imports.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {
namespace {

void read_gbench_caches(const JsonValue& caches, Context& context) {
  for (const JsonValue& item : caches.items()) {
    const JsonObject object(item);
    const FieldReader field{object};
    std::string type;
    int sharing = 1;
    Cache cache;
    field("type", type);
    field("level", cache.level);
    field("size", cache.bytes);
    field("num_sharing", sharing);
    if (type == "Instruction") continue;
    cache.instances = std::max(1, context.cores / std::max(1, sharing));
    settle(context.caches.emplace_back(cache), item);
  }
}

/// Kokkos gives these versions as 100 * major + 10 * minor + patch.
std::string compiler_text(const std::string& family, const std::string& version) {
  const bool is_coded = (family == "GNU" || family == "CLANG" || family == "NVCC") &&
                        version.size() >= 3 &&
                        version.find_first_not_of("0123456789") == std::string::npos;
  if (!is_coded) return family + ' ' + version;
  const std::size_t minor = version.size() - 2;
  return fmt::format("{} {}.{}.{} ({})", family == "GNU" ? "GCC" : family, version.substr(0, minor),
                     version[minor], version[minor + 1], version);
}

void read_gbench_fact(const std::string& key, const std::string& value, Context& context) {
  constexpr std::string_view compiler_key = "KOKKOS_COMPILER_";
  const auto is = [&](const auto&... spellings) {
    return ((key.size() + 1 == sizeof spellings && same_name(key, spellings)) || ...);
  };
  if (is("host_name")) {
    context.host = value;
  } else if (is("date")) {
    context.date = value;
  } else if (is("executable")) {
    context.executable = value;
  } else if (is("git_commit_hash", "git_commit", "git_sha", "commit")) {
    context.commit = value;
  } else if (is("git_commit_date", "commit_date")) {
    context.commit_date = value;
  } else if (is("git_commit_description", "commit_subject")) {
    context.commit_subject = value;
  } else if (is("library_build_type")) {
    if (folded(value) != "debug") return;
    context.warnings.push_back({"debug_build", "Google Benchmark itself was a debug build"});
  } else if (is("cpu_scaling_enabled")) {
    if (folded(value) != "true") return;
    context.warnings.push_back({"frequency_scaling", "CPU frequency scaling was on"});
  } else if (key.starts_with(compiler_key)) {
    std::string& compiler = context.properties["compiler"];
    if (!compiler.empty()) compiler += ", ";
    compiler += compiler_text(key.substr(compiler_key.size()), value);
  } else if (!is("mhz_per_cpu", "load_avg")) {  // These differ in every run.
    context.properties.emplace(key, value);
  }
}

}  // namespace

Context context_from_gbench(const JsonObject& json) {
  Context context;
  std::optional<JsonValue> caches;
  // Users' keys follow Google Benchmark's own, and may repeat them. So the first of two counts.
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::set<std::string_view> seen(&arena);
  for (const auto& [name, key, value] : json.members()) {
    if (!seen.insert(name).second || value.is_missing()) continue;
    if (same_name(name, "caches")) {
      caches = value;
    } else if (same_name(name, "num_cpus")) {
      read_json(value, context.cores);
    } else if (!value.is_array() && !value.is_object()) {
      read_gbench_fact(name, std::string(trimmed(value.text())), context);
    }
  }
  if (caches) read_gbench_caches(*caches, context);
  return context;
}

}  // namespace gpukit
