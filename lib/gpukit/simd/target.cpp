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

std::int64_t detail::usable_targets() {
#if defined(__x86_64__) && defined(GPUKIT_CHOOSES_TARGET)
  // With no call into Highway's library, the linker drops it. Merely loading that of 1.0 calibrates
  // a timer, which is half of a worker's start.
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx3 = avx2 && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512cd");
  return HWY_TARGETS &
         (HWY_SCALAR | (sse4 ? HWY_SSE4 : 0) | (avx2 ? HWY_AVX2 : 0) | (avx3 ? HWY_AVX3 : 0));
#else
  return hwy::SupportedTargets() & HWY_TARGETS;
#endif
}

#ifdef __x86_64__
bool detail::is_intel = (__builtin_cpu_init(), __builtin_cpu_is("intel"));
#else
bool detail::is_intel = false;
#endif

std::vector<std::string> supported_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : targets_best_first()) names.push_back(target_name(target));
  return names;
}

std::string current_target() { return target_name(detail::active_target); }

void select_target(std::string_view name) {
  std::string choices;
  for (const std::int64_t target : targets_best_first()) {
    if (target_name(target) == lower_case(name)) {
      detail::active_target = target;
      return;
    }
    choices += (choices.empty() ? "" : ", ") + target_name(target);
  }
  throw InputError("SIMD target '" + std::string(name) +
                   "' is not available on this CPU; choose from " + choices);
}

}  // namespace gpukit::simd
