// What Threads adds to a Kokkos device: threads that stay on their cores.
#pragma once

#include "gpukit/backend/kokkos_device.hpp"
#include "gpukit/system/topology.hpp"

#ifdef KOKKOS_ENABLE_THREADS

#include <cstdlib>

namespace gpukit {

template <>
class DeviceFor<Kokkos::Threads> final : public KokkosDevice<Kokkos::Threads> {
 public:
  /// Kokkos binds them only if it was built with hwloc. Here they are spread as OpenMP's are.
  DeviceFor() {
    const char* binding = std::getenv("OMP_PROC_BIND");
    if (Kokkos::hwloc::available() || (binding != nullptr && folded(binding) == "false")) return;
    const int threads = info_.concurrency;
    Kokkos::parallel_for("gpukit::bind_threads",
                         Range<Kokkos::Threads>(0, threads).set_chunk_size(1),
                         [threads](int thread) { bind_this_thread(thread, threads); });
    Kokkos::fence();
  }
};

}  // namespace gpukit

#endif
