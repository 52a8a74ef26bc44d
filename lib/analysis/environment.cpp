// How the machines and builds behind two sets of timings differ.
#include "gpukit/analysis/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// A context as text by field, where empty text means unknown or unset.
using Facts = std::map<std::string, std::string>;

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

Facts facts_of(const Context& context) {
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

std::map<std::string, std::string> devices_by_backend(const Context& context) {
  std::map<std::string, std::string> devices;
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) {
      devices.emplace(backend.name, backend.device_name);
    }
  }
  return devices;
}

}  // namespace

std::vector<EnvironmentDifference> environment_differences(const Context& old_context,
                                                           const Context& new_context) {
  std::map<std::string, EnvironmentDifference> fields;
  for (const auto& [field, value] : facts_of(old_context)) fields[field].old_value = value;
  for (const auto& [field, value] : facts_of(new_context)) fields[field].new_value = value;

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
  const auto ours = devices_by_backend(a);
  const auto theirs = devices_by_backend(b);
  return std::all_of(ours.begin(), ours.end(), [&](const auto& device) {
    const auto other = theirs.find(device.first);
    return other == theirs.end() || other->second == device.second;
  });
}

}  // namespace gpukit
