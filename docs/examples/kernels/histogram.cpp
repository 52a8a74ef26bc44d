// An atomic histogram: an output that starts from zero in every call, and a choice of inputs.
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

struct Histogram {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const Index n = bench.size();
    const Index bins = bench.integer("bins");
    const Index bins_hit = bench.choice("keys") == "spread" ? bins : 1;

    const auto key = bench.input("key", view_of<T*>(n), uniform(0, bins_hit));
    const auto count = bench.output("count", view_of<int*>(bins), 0);

    bench.reference([=](const HostViews& host) {
      const auto keys = host(key);
      const auto counts = host(count);
      for (Index i = 0; i < n; ++i) ++counts(keys(i));
    });

    const auto add = KOKKOS_LAMBDA(Index i) { Kokkos::atomic_add(&count(key(i)), 1); };
    bench.plain([=] { Kokkos::parallel_for(Range<Exec>(0, n), add); });
  }
};

const Register<Histogram, std::uint32_t, std::uint16_t> histogram(describe({
    .name = "example.histogram",
    .description = "Counts keys with atomics",
    .shape = {1000000},
    .params = {integer_param("bins", 4096, "How many bins", 1),
               choice_param("keys", {"spread", "equal"}, "Which bins are hit")},
    .revision = 2,
    .gpu_shape = {16000000},
}));
