// The smallest change that matters, case by case.
#include "driver/judge/thresholds.hpp"

#include "gpukit/io/lists.hpp"

namespace gpukit {

Thresholds::Thresholds(double otherwise, const std::vector<std::pair<std::string, double>>& by_glob)
    : otherwise(otherwise),
      globs(mapped(by_glob, &std::pair<std::string, double>::first)),
      values(mapped(by_glob, &std::pair<std::string, double>::second)) {}

double threshold_of(const Thresholds& thresholds, std::string_view id) {
  const std::vector<std::size_t> matches = thresholds.globs.matching(id);
  return matches.empty() ? thresholds.otherwise : thresholds.values[matches.back()];
}

std::vector<std::string> unused_globs(const Thresholds& thresholds,
                                      const std::vector<std::string>& ids) {
  std::vector<std::string> unused = thresholds.globs.globs();
  for (const std::string& id : ids) {
    for (const std::size_t match : thresholds.globs.matching(id)) unused[match].clear();
  }
  std::erase(unused, "");
  return unused;
}

}  // namespace gpukit
