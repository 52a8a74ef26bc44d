// y = A x for a sparse matrix in CSR form, whose structure is built by host code.
#include <gpukit/backend/kernel.hpp>
#include <random>

using namespace gpukit;

struct Spmv {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const Index width = bench.integer("width");

    // Rows hold 1, 2, ... up to 2 width - 1 entries, over and over.
    const auto start_of = [period = 2 * width - 1](Index row) {
      const auto sum_up_to = [](Index last) { return last * (last + 1) / 2; };
      return row / period * sum_up_to(period) + sum_up_to(row % period);
    };
    const Index entries = start_of(n);

    const auto start = bench.input("start", view_of<Index*>(n + 1), start_of);
    const auto column = bench.input("column", view_of<int*>(entries));
    const auto value = bench.input("value", view_of<T*>(entries), uniform(-1, 1));
    const auto x = bench.input("x", view_of<T*>(n), uniform(-1, 1));
    const auto y = bench.output("y", view_of<T*>(n), ulp(8, 2 * width));
    bench.flops(2 * entries);

    // Each row's columns lie in a band beside the diagonal.
    bench.fill([=](const HostViews& host) {
      const auto columns = host(column);
      std::mt19937_64 random(host.seed());
      for (Index i = 0; i < n; ++i) {
        for (Index k = start_of(i); k < start_of(i + 1); ++k) columns(k) = (i + random() % 999) % n;
      }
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

const Register<Spmv, double, float> spmv(describe({
    .name = "example.spmv",
    .description = "y = A x",
    .shape = {200000},
    .params = {integer_param("width", 16, "The mean length of a row", 1)},
    .revision = 2,
}));
