// A 7-point stencil: three variants, a tile size to sweep, and a halo that must stay untouched.
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

struct Stencil {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    // The inner cells run from 1 up to, but without, these.
    const int nx = bench.extent(0) - 1;
    const int ny = bench.extent(1) - 1;
    const int nz = bench.extent(2) - 1;
    if (nx < 2 || ny < 2 || nz < 2) throw Unsupported("the grid is all halo");
    const Index inner_cells = Index{nx - 1} * (ny - 1) * (nz - 1);

    const auto grid = view_of<T***>(bench.shape());
    const auto u = bench.input("u", grid, uniform(-1, 1));
    const auto out = bench.output("out", grid, ulp(8, 6));
    bench.flops(7 * inner_cells);
    bench.bytes(sizeof(T) * u.size(), sizeof(T) * inner_cells);

    bench.reference([=](const HostViews& host) {
      const auto a = host(u), b = host(out);
      for (int i = 1; i < nx; ++i) {
        for (int j = 1; j < ny; ++j) {
          for (int k = 1; k < nz; ++k) {
            b(i, j, k) = -6.0 * a(i, j, k) + a(i - 1, j, k) + a(i + 1, j, k) + a(i, j - 1, k) +
                         a(i, j + 1, k) + a(i, j, k - 1) + a(i, j, k + 1);
          }
        }
      }
    });

    // One work item for each cell.
    const auto cell = KOKKOS_LAMBDA(int i, int j, int k) {
      out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                     u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
    };
    const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>> cells({1, 1, 1}, {nx, ny, nz});
    bench.variant("cells", [=] { Kokkos::parallel_for(cells, cell); });

    // One for each row, in square tiles of rows.
    const auto row = KOKKOS_LAMBDA(int i, int j) {
      for (int k = 1; k < nz; ++k) cell(i, j, k);
    };
    const Index tile = bench.integer("tile");
    const Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>> rows({1, 1}, {nx, ny}, {tile, tile});
    bench.variant("tiled", [=] { Kokkos::parallel_for(rows, row); });

    // One for each plane.
    const auto plane = KOKKOS_LAMBDA(int i) {
      for (int j = 1; j < ny; ++j) row(i, j);
    };
    bench.variant("planes", [=] { Kokkos::parallel_for(Range<Exec>(1, nx), plane); });
  }
};

const Register<Stencil, double, float> stencil(describe({
    .name = "example.stencil",
    .description = "The Laplacian on a grid",
    .shape = {128, 128, 128},
    .variants = {"cells", "tiled", "planes"},
    .params = {tuning(integer_param("tile", 8, "Rows on a side", 1), {"tiled"}, {2, 4, 8, 16})},
    .revision = 2,
    .gpu_shape = {256, 256, 256},
}));
