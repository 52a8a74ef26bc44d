// Workloads as they were written against the first release. Never edit one: add another.
#include <algorithm>
#include <cmath>
#include <gpukit/backend/workload.hpp>
#include <gpukit/reference/tally.hpp>

namespace released {

struct Saxpy {
  template <class Exec, class T>
  void declare(gpukit::Bench<Exec, T>& bench) const {
    const T a = bench.param("a");
    const auto x = bench.in().view();
    const auto y = bench.in_out().view();
    bench.expect(gpukit::reference::within_ulp<T, 2>(
        2, [a](auto xi, auto yi) { return a * xi + yi; },
        [a](auto xi, auto yi) { return std::abs(a * xi) + std::abs(yi); }));
    const auto body = KOKKOS_LAMBDA(std::int64_t i) { y(i) += a * x(i); };
    const gpukit::Range<Exec> range(0, bench.size());
    bench.plain([=] { Kokkos::parallel_for("saxpy", range, body); });
  }
};

/// Reverses its input, and checks that with a pass of its own.
struct Reverse {
  template <class Exec, class T>
  void declare(gpukit::Bench<Exec, T>& bench) const {
    using namespace gpukit::reference;
    const std::int64_t n = bench.size();
    const auto x = bench.in().view();
    const auto out = bench.out().view();
    const auto each_value = [n](const Evidence& seen) {
      Tally tally(seen.output.dtype, Tolerance{});
      for (std::int64_t i = 0; i < n; ++i) {
        double got = 0;
        double expected = 0;
        read_lanes(seen.output, i, 1, &got);
        generate_lanes(seen.inputs.at(0), n - 1 - i, 1, &expected);
        tally.compare(i, got, expected, 1);
      }
      return tally.found();
    };
    const auto only_a_statement = [n](const Evidence& seen) {
      Tally tally(seen.output.dtype);
      tally.require(element_count(seen.output.placement.shape) == n, "count", "other", "n");
      return tally.found();
    };
    bench.expect(Expectation{Pass{"statement", Pattern{}, only_a_statement},
                             Pass{"values", ordinary_values(bench.dtype, 1), each_value}});
    const auto body = KOKKOS_LAMBDA(std::int64_t i) { out(i) = x(n - 1 - i); };
    const auto kernel = [=] { Kokkos::parallel_for(gpukit::Range<Exec>(0, n), body); };
    switch (bench.spec().variant) {
      case gpukit::Variant::plain:
        return bench.plain(kernel);
      case gpukit::Variant::tuned:
        return bench.tuned(kernel, "reversed");
    }
  }
};

gpukit::WorkloadInfo reverse_info() {
  gpukit::WorkloadInfo info = gpukit::describe("released.reverse", "out = x backwards");
  info.variants = {gpukit::Variant::plain, gpukit::Variant::tuned};
  info.max_rank = 1;
  info.revision = 2;
  return info;
}

const gpukit::Register<Saxpy, float, double> saxpy(
    gpukit::describe("released.saxpy", "y = a x + y", {gpukit::real_param("a", 2, "The factor")}));
const gpukit::Register<Reverse, gpukit::Types<float, double>> reverse(reverse_info());

}  // namespace released
