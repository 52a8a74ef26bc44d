// y = A x for a sparse matrix in CSR form, whose structure is built by host code.
#include <gpukit/backend/kernel.hpp>
#include <random>
using namespace gpukit;

struct Spmv {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size(), width = bench.integer("width");
    // Rows hold 1, 2, ... up to 2 width - 1 entries, over and over.
    const auto start_of = [period = 2 * width - 1](Index row) {
      return row / period * period * (period + 1) / 2 + row % period * (row % period + 1) / 2;
    };
    const auto start = bench.input("start", view_of<Index*>(n + 1), start_of);
    const auto column = bench.input("column", view_of<int*>(start_of(n)));
    const auto value = bench.input("value", view_of<T*>(start_of(n)), uniform(-1, 1));
    const auto x = bench.input("x", view_of<T*>(n), uniform(-1, 1));
    const auto y = bench.output("y", view_of<T*>(n), ulp(8, 2 * width));
    bench.flops(2 * value.size());
    bench.fill([=, seed = bench.seed()](const HostViews& host) {
      const auto columns = host(column);
      std::mt19937_64 random(seed);
      for (Index i = 0; i < n; ++i)
        for (Index k = start_of(i); k < start_of(i + 1); ++k) columns(k) = (i + random() % 999) % n;
    });
    bench.reference([=](const HostViews& host) {
      const auto values = host(value), in = host(x), out = host(y);
      const auto columns = host(column);
      for (Index i = 0; i < n; ++i) {
        long double sum = 0;
        for (Index k = start_of(i); k < start_of(i + 1); ++k) sum += values(k) * in(columns(k));
        out(i) = sum;
      }
    });
    const auto row = KOKKOS_LAMBDA(Index i) {
      T sum = 0;
      for (Index k = start(i); k < start(i + 1); ++k) sum += value(k) * x(column(k));
      y(i) = sum;
    };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n), row); });
  }
};

const Register<Spmv, double, float> spmv(describe(
    {"example.spmv", "y = A x", {200000}, {"plain"}, {integer_param("width", 16, "Mean row", 1)}}));
