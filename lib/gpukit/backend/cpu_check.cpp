// Explains, instead of dying on an illegal instruction, that this CPU is older than the build's.
#include <unistd.h>

#include <cstdio>

#include "gpukit/protocol/exit_code.hpp"

#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && \
    !defined(__SYCL_DEVICE_ONLY__)

namespace gpukit {
namespace {

// These two must not themselves use the extensions that they look for.
#define GPUKIT_BASELINE __attribute__((target("no-sse3,no-avx,no-bmi,no-bmi2")))

/// Not `fprintf`: a fortified C library inlines that, with the extensions.
GPUKIT_BASELINE void require_feature(bool is_present, const char* feature) {
  if (is_present) return;
  std::fputs("this worker was built for a newer CPU: it needs ", stderr);
  std::fputs(feature, stderr);
  std::fputs(", which this CPU lacks. Rebuild it here, or with -DGPUKIT_ARCH=portable.\n", stderr);
  _exit(static_cast<int>(ExitCode::incomplete));
}

// The compiler's built-in takes only a literal.
#define GPUKIT_REQUIRE(feature) require_feature(__builtin_cpu_supports(feature) != 0, feature)

/// Runs before every static constructor, any of which may use the extensions.
GPUKIT_BASELINE __attribute__((constructor(101))) void require_build_features() {
  __builtin_cpu_init();
  GPUKIT_REQUIRE("sse2");
#ifdef __SSE4_2__
  GPUKIT_REQUIRE("sse4.2");
#endif
#ifdef __AVX__
  GPUKIT_REQUIRE("avx");
#endif
#ifdef __AVX2__
  GPUKIT_REQUIRE("avx2");
#endif
#ifdef __FMA__
  GPUKIT_REQUIRE("fma");
#endif
#ifdef __BMI2__
  GPUKIT_REQUIRE("bmi2");
#endif
#ifdef __AVX512F__
  GPUKIT_REQUIRE("avx512f");
#endif
#ifdef __AVX512VL__
  GPUKIT_REQUIRE("avx512vl");
#endif
#ifdef __AVX512BW__
  GPUKIT_REQUIRE("avx512bw");
#endif
#ifdef __AVX512VBMI__
  GPUKIT_REQUIRE("avx512vbmi");
#endif
#ifdef __AVX512VNNI__
  GPUKIT_REQUIRE("avx512vnni");
#endif
#ifdef __GFNI__
  GPUKIT_REQUIRE("gfni");
#endif
}

}  // namespace
}  // namespace gpukit

#endif
