// C = A B for the shape MxNxK. It declares its flops, and so is held to the compute ceiling.
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

struct Gemm {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index m = bench.extent(0);
    const Index n = bench.extent(1);
    const Index depth = bench.extent(2);

    // An element of C sums `depth` terms below 1, which may cancel. So that is the errors' scale.
    const auto a = bench.input("a", view_of<T**>(m, depth), uniform(-1, 1));
    const auto b = bench.input("b", view_of<T**>(depth, n), uniform(-1, 1));
    const auto c = bench.output("c", view_of<T**>(m, n), ulp(4, depth));
    bench.flops(2 * m * n * depth);

    bench.reference([=](const HostViews& host) {
      const auto left = host(a), right = host(b), product = host(c);
      for (Index i = 0; i < m; ++i) {
        for (Index j = 0; j < n; ++j) {
          long double sum = 0;
          for (Index k = 0; k < depth; ++k) sum += left(i, k) * right(k, j);
          product(i, j) = sum;
        }
      }
    });

    // One work item for each element.
    const auto dot = KOKKOS_LAMBDA(Index i, Index j) {
      T sum = 0;
      for (Index k = 0; k < depth; ++k) sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    };
    using Elements = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>;
    bench.variant("dots", [=] { Kokkos::parallel_for(Elements({0, 0}, {m, n}), dot); });

    // One for each row, with an inner loop that a CPU can vectorise.
    const auto row = KOKKOS_LAMBDA(Index i) {
      for (Index j = 0; j < n; ++j) c(i, j) = 0;
      for (Index k = 0; k < depth; ++k) {
        const T factor = a(i, k);
        for (Index j = 0; j < n; ++j) c(i, j) += factor * b(k, j);
      }
    };
    bench.variant("rows", [=] { Kokkos::parallel_for(Range<Exec>(0, m), row); });
  }
};

const Register<Gemm, float, double> gemm(describe({
    .name = "example.gemm",
    .description = "Multiplies matrices",
    .shape = {256, 256, 256},
    .variants = {"dots", "rows"},
    .revision = 2,
}));
