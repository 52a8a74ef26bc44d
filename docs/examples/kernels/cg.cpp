// A conjugate-gradient step: several kernels, Views that a library owns, and a scalar on the host.
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

// Stands for your library. It solves A x = b, where A has 4 on its diagonal and -1 beside it.
template <class Exec, class T>
struct Solver {
  Kokkos::View<T*, Exec> x, r, p, ap;

  explicit Solver(Index n) : x("x", n), r("r", n), p("p", n), ap("ap", n) {}

  // Returns the square of the new residual's norm.
  T step() const {
    const auto x = this->x, r = this->r, p = this->p, ap = this->ap;
    const Index n = x.size();
    const Range<Exec> rows(0, n);

    const auto square = KOKKOS_LAMBDA(Index i, T & sum) { sum += r(i) * r(i); };
    T rr = 0;
    Kokkos::parallel_reduce("square", rows, square, rr);

    const auto multiply = KOKKOS_LAMBDA(Index i, T & sum) {
      ap(i) = 4 * p(i) - (i > 0 ? p(i - 1) : 0) - (i + 1 < n ? p(i + 1) : 0);
      sum += p(i) * ap(i);
    };
    T pap = 0;
    Kokkos::parallel_reduce("multiply", rows, multiply, pap);

    const T alpha = rr / pap;
    const auto advance = KOKKOS_LAMBDA(Index i, T & sum) {
      x(i) += alpha * p(i);
      r(i) -= alpha * ap(i);
      sum += r(i) * r(i);
    };
    T new_rr = 0;
    Kokkos::parallel_reduce("advance", rows, advance, new_rr);

    const T beta = new_rr / rr;
    const auto turn = KOKKOS_LAMBDA(Index i) { p(i) = r(i) + beta * p(i); };
    Kokkos::parallel_for("turn", rows, turn);
    return new_rr;
  }
};

struct CgStep {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const Solver<Exec, T> solver(n);

    // The solver's own Views are filled and checked where they lie, so nothing is copied in a call.
    const Accuracy close = within(1e-9, 1e-9);
    const auto x = bench.state("x", borrowed(solver.x), uniform(-1, 1), close);
    const auto r = bench.state("r", borrowed(solver.r), uniform(-1, 1), close);
    const auto p = bench.state("p", borrowed(solver.p), uniform(1, 2), close);
    bench.scratch("ap", borrowed(solver.ap));
    T* residual = bench.result("residual", close);
    bench.flops(15 * n);
    bench.bytes(8 * sizeof(T) * n, 4 * sizeof(T) * n);

    bench.reference([=](const HostViews& host) {
      const auto xs = host(x), rs = host(r), ps = host(p);
      const auto at = [&](Index i) { return i >= 0 && i < n ? ps(i) : 0; };
      const auto a_times_p = [&](Index i) { return 4 * at(i) - at(i - 1) - at(i + 1); };

      long double rr = 0, pap = 0, new_rr = 0;
      for (Index i = 0; i < n; ++i) rr += rs(i) * rs(i);
      for (Index i = 0; i < n; ++i) pap += ps(i) * a_times_p(i);
      for (Index i = 0; i < n; ++i) xs(i) += rr / pap * ps(i);
      for (Index i = 0; i < n; ++i) rs(i) -= rr / pap * a_times_p(i);
      for (Index i = 0; i < n; ++i) new_rr += rs(i) * rs(i);
      for (Index i = 0; i < n; ++i) ps(i) = rs(i) + new_rr / rr * ps(i);
      host(residual) = new_rr;
    });

    bench.plain([=] { *residual = solver.step(); });
  }
};

const Register<CgStep, double> cg_step(describe({
    .name = "example.cg",
    .description = "One step of conjugate gradients",
    .shape = {500000},
    .gpu_shape = {8000000},
}));
