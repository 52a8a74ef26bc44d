// Users' kernels that are right at their own shape on one thread, for `validate` to break.
#include <gpukit/backend/kernel.hpp>

namespace searched_tests {

using namespace gpukit;

/// Doubles in blocks of 8, and forgets what is left over.
struct NoRemainder {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const auto x = bench.input("x", view_of<T*>(n));
    const auto y = bench.output("y", view_of<T*>(n));
    bench.reference([=](const HostViews& host) {
      const auto from = host(x), to = host(y);
      for (Index i = 0; i < n; ++i) to(i) = 2 * from(i);
    });
    const auto block = KOKKOS_LAMBDA(Index b) {
      for (Index i = 8 * b; i < 8 * b + 8; ++i) y(i) = 2 * x(i);
    };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n / 8), block); });
  }
};

/// Each element adds to its two nodes without atomics, so two threads race where their rows meet.
struct Scatter {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const auto load = bench.input("load", view_of<T*>(n), uniform(1, 100));
    const auto node = bench.output("node", view_of<T*>(n + 1), 0);
    bench.reference([=](const HostViews& host) {
      const auto from = host(load), to = host(node);
      for (Index i = 0; i < n; ++i) {
        to(i) += from(i);
        to(i + 1) += from(i);
      }
    });
    const auto element = KOKKOS_LAMBDA(Index i) {
      node(i) += load(i);
      node(i + 1) += load(i);
    };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n), element); });
  }
};

/// Adds two parameters whose names the built-in workloads use too. It works in a matrix and a
/// value of its own, which with `slip` it changes though it is an input.
struct Lender {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const Kokkos::View<T* [2], Kokkos::LayoutLeft, Exec> matrix("matrix", n);
    const Kokkos::View<T, Exec> factor("factor");
    bench.state("matrix", borrowed(matrix));
    bench.input("factor", borrowed(factor), 3);
    const auto aligned = bench.out({}).view();
    T* sum = bench.result("sum");
    const T more = bench.param("dim") + bench.param("offset");
    bench.reference([=](const HostViews& host) {
      host(sum) = 0;
      for (Index i = 0; i < n; ++i)
        host(sum) += host(matrix)(i, 1) = 3 * host(matrix)(i, 0) % 99 + more;
      host(aligned)(0) = 1;
    });
    const Index slip = bench.integer("slip");
    const auto row = KOKKOS_LAMBDA(Index i, T & total) {
      total += matrix(i, 1) = factor() * matrix(i, 0) % 99 + more;
    };
    bench.plain([=] {
      Kokkos::parallel_reduce(Range<Exec>(0, n), row, *sum);
      Kokkos::deep_copy(aligned, reinterpret_cast<std::uintptr_t>(aligned.data()) % 512 == 0);
      if (slip == 1) Kokkos::deep_copy(factor, 4);
      if (slip == 2) ++*sum;
    });
  }
};

const Register<NoRemainder, float> no_remainder(
    describe({"test.no_remainder", "y = 2 x", {65536}}));
const Register<Scatter, int> scatter(describe({"test.scatter", "Loads onto nodes", {100000}}));
const Register<Lender, int> lender(describe({
    .name = "test.lender",
    .description = "Views of its own",
    .shape = {50},
    .params = {integer_param("dim", 3, "A term"), integer_param("offset", 5, "Another"),
               integer_param("slip", 0, "Which mistake to make")},
}));

}  // namespace searched_tests
