// A sort, of random keys or of your own from a .npy file. Every timed call gets them unsorted.
#include <Kokkos_Core.hpp>
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <gpukit/backend/kernel.hpp>

using namespace gpukit;

struct Sort {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    const std::string& file = bench.path("keys");
    const Contents unsorted = file.empty() ? uniform(0, 1e6) : npy(file);

    const auto keys = bench.state("keys", view_of<T*>(bench.size()), unsorted);
    bench.bytes(0, 0);  // A sort makes many passes, so it has no bandwidth to rate.

    bench.reference([=](const HostViews& host) {
      const auto sorted = host(keys);
      std::stable_sort(sorted.data(), sorted.data() + sorted.size());
    });

    bench.plain([=] { Kokkos::sort(keys); });
  }
};

const Register<Sort, double, std::int32_t> sort_keys(describe({
    .name = "example.sort",
    .description = "Sorts keys in place",
    .shape = {100000},
    .params = {path_param("keys", "A .npy file with the case's shape and dtype")},
    .revision = 2,
    .gpu_shape = {2000000},
}));
