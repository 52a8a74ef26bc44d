// Kernels whose host side is at fault, for the pretend card to catch, and controls beside them.
#include <gpukit/backend/kernel.hpp>

namespace planted {

using namespace gpukit;

/// None has a reference, so only the card or the launch check can fail it.
struct HostSide {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const auto out = bench.output("out", view_of<T*>(n));
    bench.unchecked();

    const auto write = KOKKOS_LAMBDA(Index i) { out(i) = 1; };
    const auto launch = [=] { Kokkos::parallel_for(Range<Exec>(0, n), write); };
    const auto read = [=] { [[maybe_unused]] const volatile T seen = *out.data(); };
    bench.variant("launch", launch);
    bench.variant("read", read);
    bench.variant("launch_and_read", [=] {
      launch();
      read();
    });
    bench.variant("launch_fence_and_read", [=] {
      launch();
      Kokkos::fence();
      read();
    });

    const auto nothing = KOKKOS_LAMBDA(int, int){};
    const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> huge_tiles({0, 0}, {99, 99}, {33, 33});
    bench.variant("refused", [=] {
      Kokkos::parallel_for(huge_tiles, nothing);
      launch();
    });
  }
};

struct Arithmetic {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const auto out = bench.output("out", view_of<T*>(bench.size()));
    bench.unchecked();
    bench.is_variant("matrix") ? bench.matrix_flops(1) : bench.flops(1);
    const auto write = KOKKOS_LAMBDA(Index i) { out(i) = 1; };
    for (const char* name : {"scalar", "matrix"}) {
      bench.variant(name, [=] { Kokkos::parallel_for(Range<Exec>(0, out.size()), write); });
    }
  }
};

const Register<HostSide, float> host_side(describe({"planted.host",
                                                    "Touches its output",
                                                    {100},
                                                    {"launch", "read", "launch_and_read",
                                                     "launch_fence_and_read", "refused"}}));
const Register<Arithmetic, float, Half> arithmetic(
    describe({"planted.flops", "Declares flops", {100}, {"scalar", "matrix"}}));

}  // namespace planted
