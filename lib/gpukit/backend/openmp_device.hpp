// What OpenMP adds to a Kokkos device: a team that may be smaller than the one asked for.
#pragma once

#include "gpukit/backend/kokkos_device.hpp"

#ifdef KOKKOS_ENABLE_OPENMP

#include <omp.h>

namespace gpukit {

template <>
class DeviceFor<Kokkos::OpenMP> final : public KokkosDevice<Kokkos::OpenMP> {
 public:
  /// Kokkos gives each thread a fixed share of the work, so with a smaller team results are wrong,
  /// and a scan waits for ever.
  void require_all_threads() override {
    const int wanted = info_.concurrency;
    if (wanted == 1) return;
    const std::string asked = " of the " + std::to_string(wanted) + " threads that Kokkos needs";
    if (omp_get_dynamic() != 0) {
      throw Error("OMP_DYNAMIC lets OpenMP start only some" + asked + "; set it to false");
    }
    int team = 0;
#pragma omp parallel num_threads(wanted)
    if (omp_get_thread_num() == 0) team = omp_get_num_threads();
    if (team == wanted) return;
    const char* cause = omp_get_thread_limit() < wanted   ? "OMP_THREAD_LIMIT"
                        : omp_get_max_active_levels() < 1 ? "OMP_MAX_ACTIVE_LEVELS"
                                                          : "OpenMP's runtime";
    throw Error(std::string(cause) + " allows " + std::to_string(team) + asked);
  }
};

}  // namespace gpukit

#endif
