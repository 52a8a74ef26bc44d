// A particle push: two operands that are updated in place, and a field read at scattered places.
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

struct Push {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    constexpr Index cells = 4096;
    const Index n = bench.size();
    const T dt = bench.param("dt");

    using Vectors = T* [3];
    const auto field = bench.input("field", view_of<Vectors>(cells), normal(0, 1));
    const auto cell = bench.input("cell", view_of<int*>(n), uniform(0, cells));
    const auto x = bench.state("x", view_of<Vectors>(n), uniform(0, 1), ulp(4, 1));
    const auto v = bench.state("v", view_of<Vectors>(n), uniform(-1, 1), ulp(4, 1));
    bench.flops(12 * n);

    bench.reference([=](const HostViews& host) {
      const auto force = host(field), position = host(x), velocity = host(v);
      const auto cell_of = host(cell);
      for (Index p = 0; p < n; ++p) {
        for (int d = 0; d < 3; ++d) velocity(p, d) += dt * force(cell_of(p), d);
        for (int d = 0; d < 3; ++d) position(p, d) += dt * velocity(p, d);
      }
    });

    const auto push = KOKKOS_LAMBDA(Index p) {
      for (int d = 0; d < 3; ++d) {
        const T speed = v(p, d) + dt * field(cell(p), d);
        v(p, d) = speed;
        x(p, d) += dt * speed;
      }
    };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n), push); });
  }
};

const Register<Push, float, double> push(describe({
    .name = "example.push",
    .description = "Moves particles one step",
    .shape = {1000000},
    .params = {real_param("dt", 0.01, "The time step")},
    .revision = 2,
    .gpu_shape = {8000000},
}));
