// Says when times that stand side by side come from different versions of Kokkos.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/documents/report.hpp"

namespace gpukit {

/// Empty if the report does not say.
std::string kokkos_version_of(const Context& context, const std::string& backend);

class KokkosVersions {
 public:
  /// `side` is what a reader would put a difference down to, such as a backend.
  void add(const std::string& side, const std::string& version);

  /// Adds each backend that has a time.
  void add(const Report& report);

  /// One that names each side's versions, or none if they are all the same.
  [[nodiscard]] std::vector<std::string> caveats() const;

 private:
  std::map<std::string, std::set<std::string>> by_side_;
};

}  // namespace gpukit
