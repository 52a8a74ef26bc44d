// Lists and selects the targets.
#include "gpukit/simd/target.hpp"

#include <cctype>

#include "gpukit/core/error.hpp"
#include "gpukit/simd/detail/dispatch.hpp"

namespace gpukit::simd {
namespace {

std::string lower_case(std::string_view text) {
  std::string lower;
  for (const unsigned char letter : text) lower += static_cast<char>(std::tolower(letter));
  return lower;
}

std::string target_name(std::int64_t target) { return lower_case(hwy::TargetName(target)); }

std::vector<std::int64_t> targets_best_first() {
  std::vector<std::int64_t> targets;
  for (std::int64_t rest = detail::usable_targets(); rest != 0; rest -= targets.back()) {
    targets.push_back(detail::best_of(rest));
  }
  return targets;
}

}  // namespace

std::vector<std::string> supported_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : targets_best_first()) names.push_back(target_name(target));
  return names;
}

std::string current_target() { return target_name(detail::active_target()); }

void select_target(std::string_view name) {
  std::string choices;
  for (const std::int64_t target : targets_best_first()) {
    if (target_name(target) == lower_case(name)) {
      detail::active_target() = target;
      return;
    }
    choices += (choices.empty() ? "" : ", ") + target_name(target);
  }
  throw InputError("SIMD target '" + std::string(name) +
                   "' is not available on this CPU; choose from " + choices);
}

}  // namespace gpukit::simd
