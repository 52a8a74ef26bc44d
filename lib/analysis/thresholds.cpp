// The smallest change that matters, case by case.
#include "gpukit/analysis/thresholds.hpp"

#include <algorithm>

#include "gpukit/io/text.hpp"

namespace gpukit {

double threshold_of(const Thresholds& thresholds, std::string_view id) {
  const auto match = std::find_if(thresholds.by_glob.rbegin(), thresholds.by_glob.rend(),
                                  [&](const auto& rule) { return glob_matches(rule.first, id); });
  return match == thresholds.by_glob.rend() ? thresholds.otherwise : match->second;
}

std::vector<std::string> unused_globs(const Thresholds& thresholds,
                                      const std::vector<std::string>& ids) {
  std::vector<std::string> unused;
  for (const auto& rule : thresholds.by_glob) {
    const auto matches = [&](const std::string& id) { return glob_matches(rule.first, id); };
    if (std::none_of(ids.begin(), ids.end(), matches)) unused.push_back(rule.first);
  }
  return unused;
}

}  // namespace gpukit
