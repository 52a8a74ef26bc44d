// Runs chunks of host work on a Kokkos execution space.
#pragma once

#include "gpukit/array/compat.hpp"
#include "gpukit/array/host/pool.hpp"

namespace gpukit::host {

/// All host kernels share this one instantiation of `parallel_for`, which keeps builds quick.
template <class Exec>
class KokkosPool final : public Pool {
 public:
  explicit KokkosPool(const Exec& exec) : exec_(exec) {}

  void run(const char* label, int chunks, FunctionRef<void(int)> body) const override {
    // A profiler has to see every kernel, however small.
    if (chunks == 1 && !Kokkos::Tools::profileLibraryLoaded()) return body(0);
    launch(label, chunks, body);
  }

  int threads() const override { return exec_.concurrency(); }

 private:
  [[gnu::noinline]] void launch(const char* label, int chunks, FunctionRef<void(int)> body) const {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>;
    Kokkos::parallel_for(label, Policy(exec_, 0, chunks), body);
  }

  const Exec& exec_;
};

}  // namespace gpukit::host
