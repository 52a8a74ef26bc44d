// Launches portable kernels. Each is a loop of independent threads, which every backend can run.
#pragma once

#include "gpukit/array/compat.hpp"
#include "gpukit/array/host/kokkos_pool.hpp"
#include "gpukit/array/kernel_path.hpp"

namespace gpukit::portable {

/// Whether these kernels can run on the backend, and so are worth compiling for it.
template <class Exec>
constexpr bool serves = !is_host_backend<Exec> || kernels_are_switchable;

/// About as many threads as a large GPU keeps in flight.
inline constexpr Index threads_to_fill_device = Index{1} << 18;

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

template <class Exec, class Kernel>
void launch(const Exec& exec, const char* label, Index threads, const Kernel& kernel) {
  if constexpr (is_host_backend<Exec>) {
    const host::KokkosPool<Exec> pool(exec);
    const int chunks = pool.threads();
    pool.run(label, chunks, [&](int chunk) {
      const detail::Range range = host::chunk_range(threads, chunks, chunk);
      for (Index thread = range.begin; thread < range.end; ++thread) kernel(thread);
    });
  } else {
    // Without the hint, a functor above 512 bytes goes through constant memory, which waits.
    const Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>> policy(exec, 0, threads);
    const auto hint = Kokkos::Experimental::WorkItemProperty::HintLightWeight;
    Kokkos::parallel_for(label, Kokkos::Experimental::require(policy, hint), kernel);
  }
}

inline void note_path(bool flat) {
  detail::last_path = flat ? KernelPath::portable_flat : KernelPath::portable_strided;
}

}  // namespace gpukit::portable
