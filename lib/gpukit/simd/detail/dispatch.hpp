// Chooses the targets to compile for, and calls a kernel on the one in use.
//
// A source of kernels names itself in HWY_TARGET_INCLUDE and includes this header, then
// <hwy/foreach_target.h>, which compiles the source once for each target.
#pragma once

#include <hwy/base.h>

// Each target costs build time, so only those that differ in vector width are kept. All have
// vectors of a fixed size, which lets the kernels hold them in arrays.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | GPUKIT_BASELINE_NEON | HWY_SCALAR))

// From Highway 1.0.4, HWY_NEON needs AES, and the next bit is all that an Arm compiler assumes.
// Before, that bit is unused and has no name.
#define GPUKIT_BASELINE_NEON (HWY_NEON << 1)

// HWY_BROKEN_EMU128 and HWY_CHOOSE_* are not in Highway's reference, and are used in this file
// alone, up to the last version whose source was checked. Older ones have no version in base.h.
#if !defined(HWY_MAJOR) || (HWY_MAJOR == 1 && HWY_MINOR <= 4)
#define HWY_BROKEN_EMU128 1
#define GPUKIT_CHOOSES_TARGET
#else
#pragma message("gpukit does not know this Highway, and builds only its scalar kernels")
#define HWY_COMPILE_ONLY_SCALAR
#endif

// The linter joins all sources into one, and Highway can repeat only one source per compilation.
#if defined(__clang_analyzer__) && defined(GPUKIT_CHOOSES_TARGET)
#define HWY_COMPILE_ONLY_STATIC
#endif

#include <hwy/targets.h>

#include <cstdint>
#include <type_traits>

#ifdef HWY_NEON_WITHOUT_AES
static_assert(GPUKIT_BASELINE_NEON == HWY_NEON_WITHOUT_AES);
#define GPUKIT_CHOOSE_BASELINE_NEON(kernel) HWY_CHOOSE_NEON_WITHOUT_AES(kernel)
#else
#define GPUKIT_CHOOSE_BASELINE_NEON(kernel) nullptr
#endif

namespace gpukit::simd::detail {

/// Highway's bits for the targets that are compiled in and that this CPU supports.
std::int64_t usable_targets();

/// A lower bit stands for a better target.
constexpr std::int64_t best_of(std::int64_t targets) { return targets & -targets; }

/// Set before `main`, so that no call has to ask whether it is. Until then it is 0, and the scalar
/// kernels run.
inline std::int64_t active_target = best_of(usable_targets());

/// Calls the first kernel if its target is the active one, and so on down to the fallback. A target
/// that is not compiled in passes a null pointer. Direct jumps cost less than one through a
/// pointer.
template <auto Fallback, auto... Kernels>
struct Choice;

template <class Result, class... Args, Result (*Fallback)(Args...), auto... Kernels>
struct Choice<Fallback, Kernels...> {
  HWY_INLINE Result operator()(Args... args) const { return among<0, Kernels...>(args...); }

 private:
  static constexpr std::int64_t targets[] = {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_NEON,
                                             GPUKIT_BASELINE_NEON};

  /// Inlined, the fallback would cost every target's call a frame.
  template <int Place>
  static HWY_NOINLINE Result among(Args... args) {
    return Fallback(args...);
  }

  template <int Place, auto First, auto... Rest>
  static HWY_INLINE Result among(Args... args) {
    if constexpr (!std::is_null_pointer_v<decltype(First)>) {
      if (HWY_LIKELY(active_target == targets[Place])) return First(args...);
    }
    return among<Place + 1, Rest...>(args...);
  }
};

}  // namespace gpukit::simd::detail

/// The active target's version of a kernel. Unlike Highway 1.0's own dispatch, it takes templates.
#ifdef GPUKIT_CHOOSES_TARGET
#define GPUKIT_DISPATCH(kernel)                                                                 \
  detail::Choice<HWY_CHOOSE_FALLBACK(kernel), HWY_CHOOSE_AVX3(kernel), HWY_CHOOSE_AVX2(kernel), \
                 HWY_CHOOSE_SSE4(kernel), HWY_CHOOSE_NEON(kernel),                              \
                 GPUKIT_CHOOSE_BASELINE_NEON(kernel)>()
#else
#define GPUKIT_DISPATCH(kernel) HWY_STATIC_DISPATCH(kernel)
#endif

/// Instantiates a function template for each type of a set in types.hpp.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot take them.
#define GPUKIT_INSTANTIATE(name, T) template decltype(name<T>) name<T>
#define GPUKIT_INSTANTIATE_REAL(name) \
  GPUKIT_INSTANTIATE(name, float);    \
  GPUKIT_INSTANTIATE(name, double)
#define GPUKIT_INSTANTIATE_ARITHMETIC(name) \
  GPUKIT_INSTANTIATE_REAL(name);            \
  GPUKIT_INSTANTIATE(name, std::int32_t);   \
  GPUKIT_INSTANTIATE(name, std::int64_t)
#define GPUKIT_INSTANTIATE_SUMMABLE(name) \
  GPUKIT_INSTANTIATE_ARITHMETIC(name);    \
  GPUKIT_INSTANTIATE(name, std::int8_t);  \
  GPUKIT_INSTANTIATE(name, std::uint8_t); \
  GPUKIT_INSTANTIATE(name, std::int16_t); \
  GPUKIT_INSTANTIATE(name, std::uint64_t)
