// Says when times that stand side by side come from different versions of Kokkos.
#include "driver/judge/kokkos_versions.hpp"

#include <fmt/format.h>

#include "gpukit/io/text.hpp"

namespace gpukit {

std::string kokkos_version_of(const Context& context, const std::string& backend) {
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& offered : worker.backends) {
      if (offered.name == backend) return worker.kokkos_version;
    }
  }
  return "";
}

void KokkosVersions::add(const std::string& side, const std::string& version) {
  if (!version.empty()) by_side_[side].insert(version);
}

void KokkosVersions::add(const Report& report) {
  for (const Result& result : report.results) {
    const std::string& backend = result.spec.backend;
    if (result.timing) add(backend, kokkos_version_of(report.context, backend));
  }
}

std::vector<std::string> KokkosVersions::caveats() const {
  std::set<std::string> all;
  std::vector<std::string> sides;
  for (const auto& [side, versions] : by_side_) {
    all.insert(versions.begin(), versions.end());
    sides.push_back(
        fmt::format("{} has {}", side, joined({versions.begin(), versions.end()}, " and ")));
  }
  if (all.size() < 2) return {};
  return {
      fmt::format("The Kokkos versions differ: {}. That alone can change a time.", joined(sides))};
}

}  // namespace gpukit
