// How the machines and builds behind two sets of timings differ.
#include "driver/judge/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "driver/documents/documents.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string count_fact(std::int64_t count) { return count == 0 ? "" : std::to_string(count); }

/// Builds are matched by backend, since either side may spread its backends over several workers.
void add_backend_facts(const WorkerInfo& worker, const BackendInfo& backend, Facts& facts) {
  const auto add = [&](std::string_view field, const std::string& value) {
    facts.emplace(fmt::format("{} {}", backend.name, field), value);
  };
  add("gpukit", worker.gpukit_version);
  add("kokkos", worker.kokkos_version);
  add("compiler", worker.compiler);
  add("flags", worker.flags);
  add("build", worker.debug_build ? "debug" : "optimised");
  add("simd", worker.simd_targets.empty() ? "" : worker.simd_targets.front());
  add("concurrency", count_fact(backend.concurrency));
  add("device", backend.device_name);
  add("driver", backend.driver);
}

std::map<std::string, std::string> devices_by_backend(const Context& context) {
  std::map<std::string, std::string> devices;
  // Other tools' files name no backend. Kokkos's benchmarks say `none` where there is no GPU.
  for (const char* key : {"device", "GPU architecture"}) {
    const auto found = context.properties.find(key);
    if (found != context.properties.end() && found->second != "none") devices.insert(*found);
  }
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) {
      devices.emplace(backend.name, backend.device_name);
    }
  }
  return devices;
}

std::vector<std::pair<int, std::int64_t>> cache_sizes(const Context& context) {
  std::vector<std::pair<int, std::int64_t>> sizes;
  sizes.reserve(context.caches.size());
  for (const Cache& cache : context.caches) sizes.emplace_back(cache.level, cache.bytes);
  return sizes;
}

}  // namespace

Facts own_facts_of(const Context& context) {
  Facts facts = {{"gpukit", context.gpukit_version},
                 {"host", context.host},
                 {"cpu", context.cpu},
                 {"cores", count_fact(context.cores)},
                 {"memory MiB", count_fact(context.memory_bytes >> 20)},
                 {"os", context.os},
                 {"cache mode", std::string(name_of(context.cache))}};
  for (const Cache& cache : context.caches) {
    facts[fmt::format("L{} cache KiB", cache.level)] = count_fact(cache.bytes >> 10);
  }
  if (!context.tags.contains("commit")) facts["commit"] = context.commit;
  if (!context.tags.contains("commit_subject")) facts["commit subject"] = context.commit_subject;
  facts["executable"] = executable_name(context);
  for (const auto& [name, value] : context.settings) facts[name] = value;
  for (const auto& [name, value] : context.tags) facts["tag " + name] = value;
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) add_backend_facts(worker, backend, facts);
  }
  std::set<std::string> codes;
  for (const Warning& warning : context.warnings) codes.insert(warning.code);
  facts["warnings"] = joined({codes.begin(), codes.end()});
  return facts;
}

std::vector<EnvironmentDifference> environment_differences(const Context& old_context,
                                                           const Context& new_context) {
  std::map<std::string, EnvironmentDifference> fields;
  const auto add = [&](const Context& context, std::string EnvironmentDifference::*side) {
    for (const auto& [field, value] : own_facts_of(context)) fields[field].*side = value;
    for (const auto& [field, value] : context.properties) fields[field].*side = value;
  };
  add(old_context, &EnvironmentDifference::old_value);
  add(new_context, &EnvironmentDifference::new_value);

  std::vector<EnvironmentDifference> differences;
  for (const auto& [field, values] : fields) {
    if (values.old_value == values.new_value) continue;
    differences.push_back({field, values.old_value, values.new_value});
  }
  return differences;
}

bool same_hardware(const Context& a, const Context& b) {
  if (!a.cpu.empty() && !b.cpu.empty() && a.cpu != b.cpu) return false;
  if (a.cores != 0 && b.cores != 0 && a.cores != b.cores) return false;
  if (!a.caches.empty() && !b.caches.empty() && cache_sizes(a) != cache_sizes(b)) return false;
  const auto ours = devices_by_backend(a);
  const auto theirs = devices_by_backend(b);
  return std::all_of(ours.begin(), ours.end(), [&](const auto& device) {
    const auto other = theirs.find(device.first);
    return other == theirs.end() || other->second == device.second;
  });
}

std::string hardware_text(const Context& context) {
  std::vector<std::string> parts{context.cpu};
  for (const auto& [backend, device] : devices_by_backend(context)) {
    if (std::find(parts.begin(), parts.end(), device) == parts.end()) parts.push_back(device);
  }
  if (context.cores > 0) {
    parts.push_back(fmt::format("{} core{}", context.cores, context.cores == 1 ? "" : "s"));
  }
  for (const auto& [level, bytes] : cache_sizes(context)) {
    const bool in_mebibytes = bytes >= (1 << 20);
    parts.push_back(fmt::format("L{} {:g} {}", level,
                                static_cast<double>(bytes) / (in_mebibytes ? 1 << 20 : 1 << 10),
                                in_mebibytes ? "MiB" : "KiB"));
  }
  std::erase(parts, "");
  return joined(parts);
}

std::string method_text(const Context& context) {
  if (context.command == CommandKind::gbench) return "Google Benchmark";
  if (context.command == CommandKind::nvbench) return "nvbench";
  if (!context.program.empty()) return "gpukit-bench --program " + context.program;
  return fmt::format("gpukit-bench with {} caches", name_of(context.cache));
}

std::string configuration_text(const Context& context) {
  std::vector<std::string> parts;
  if (context.cache == CacheMode::cold) parts.emplace_back("cold caches");
  const auto warns_of_debug = [](const Warning& warning) { return warning.code == "debug_build"; };
  if (std::ranges::any_of(context.workers, &WorkerInfo::debug_build) ||
      std::ranges::any_of(context.warnings, warns_of_debug)) {
    parts.emplace_back("debug build");
  }
  // The driver sets this to the number of cores, which is part of the hardware.
  const auto threads = context.settings.find("OMP_NUM_THREADS");
  if (threads != context.settings.end() && threads->second != count_fact(context.cores)) {
    parts.push_back("OMP_NUM_THREADS=" + threads->second);
  }
  return joined(parts);
}

std::string executable_name(const Context& context) {
  return context.executable.substr(context.executable.find_last_of("/\\") + 1);
}

std::string compiler_family(const Context& context) {
  std::vector<std::string> compilers;
  if (const auto found = context.properties.find("compiler"); found != context.properties.end()) {
    compilers = split(found->second, ',');
  }
  for (const WorkerInfo& worker : context.workers) compilers.push_back(worker.compiler);
  std::set<std::string> families;
  for (const std::string& compiler : compilers) families.insert(split(compiler, ' ').front());
  families.erase("");
  return joined({families.begin(), families.end()}, " and ");
}

}  // namespace gpukit
