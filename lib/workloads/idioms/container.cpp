// container.*: ScatterView, UnorderedMap and the pool of random generators.
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <cmath>
#include <cstdlib>

#include "workloads/idioms/idiom.hpp"

namespace gpukit::idioms {

template <class Keys, class Scatter>
struct ScatterOnes {
  Keys key;
  Scatter scatter;
  KOKKOS_INLINE_FUNCTION void operator()(int i) const { scatter.access()(key(i)) += 1; }
};

struct ScatterHistogram {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const Index slots = bench.integer("slots");
    const auto key = bench.input("key", view_of<int*>(n), uniform(0, slots));
    const auto count = bench.state("count", view_of<int*>(slots), whole_numbers(0, 100));
    const auto tally = [n](int* counts, const int* keys) {
      for (int i = 0; i < n; ++i) ++counts[keys[i]];
    };
    bench.reference([tally, count = count.data(), key = key.data()](const HostViews& host) {
      tally(&host(count), &host(key));
    });
    bench.plain([&label = bench.label(), key, count, n] {
      auto total = count;
      auto scatter = Kokkos::Experimental::create_scatter_view(total);
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(0, n),
                           ScatterOnes<decltype(total), decltype(scatter)>{key, scatter});
      Kokkos::Experimental::contribute(total, scatter);
    });
    set_raw_kernel(bench.declaration(),
                   [tally, count = count.data(), key = key.data()] { tally(count, key); });
  }
};

/// Maps each key to its negative, and then looks each query up. An absent one gives 1.
template <class Exec>
struct InsertAndFind {
  using Ints = typename Bench<Exec, int>::template View<int*, void>;
  struct Insert {};
  struct Find {};

  Kokkos::UnorderedMap<int, int, Exec> map;
  Ints key;
  Ints query;
  Ints found;

  KOKKOS_INLINE_FUNCTION void operator()(Insert, int i) const { map.insert(key(i), -key(i)); }
  KOKKOS_INLINE_FUNCTION void operator()(Find, int i) const {
    const auto place = map.find(query(i));
    found(i) = map.valid_at(place) ? map.value_at(place) : 1;
  }
};

struct MapKeys {
  template <class Exec>
  void declare(Bench<Exec, int>& bench) const {
    const int n = count_of(bench.declaration());
    const auto key = bench.input("key", view_of<int*>(n), uniform(0, n + 1));
    const auto query = bench.input("query", view_of<int*>(n), uniform(0, n + 1));
    const auto found = bench.output("found", view_of<int*>(n));
    bench.bytes(0, 0);
    bench.reference(
        [key = key.data(), query = query.data(), found = found.data(), n](const HostViews& host) {
          const int* keys = &host(key);
          const int* queries = &host(query);
          int* out = &host(found);
          std::vector<int> value_of(n + 1, 1);
          for (int i = 0; i < n; ++i) value_of[keys[i]] = -keys[i];
          for (int i = 0; i < n; ++i) out[i] = value_of[queries[i]];
        });
    bench.plain([&label = bench.label(), key, query, found, n] {
      using Steps = InsertAndFind<Exec>;
      // Threads that insert the same key each take a place for a while.
      const Steps steps{decltype(Steps::map)(2 * n), key, query, found};
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, typename Steps::Insert>(0, n), steps);
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, typename Steps::Find>(0, n), steps);
    });
  }
};

/// Which thread draws what is not fixed, so the numbers are judged by their distribution. Sound
/// ones fail less than once in 10^12 checks.
inline bool look_uniform(const double* drawn, int count) {
  std::vector<double> sorted(drawn, drawn + count);
  if (!std::all_of(drawn, drawn + count, [](double x) { return x >= 0 && x <= 1; })) return false;
  std::sort(sorted.data(), sorted.data() + count);
  // The bound of Dvoretzky, Kiefer and Wolfowitz. Two generators in one state would repeat numbers.
  const double widest_gap = 4 / std::sqrt(count);
  int repeats = 0;
  for (int i = 0; i < count; ++i) {
    if (std::abs(sorted[i] - (i + 0.5) / count) > widest_gap) return false;
    repeats += i > 0 && sorted[i] == sorted[i - 1];
  }
  return repeats <= 3 + count / 1000000;
}

struct DrawFromPool {
  template <class Exec>
  void declare(Bench<Exec, double>& bench) const {
    constexpr int draws_per_state = 16;
    const int n = count_of(bench.declaration());
    const auto out = bench.output("out", view_of<double*>(n));
    bench.reference([](const HostViews&) {});
    bench.accept(out, [out = out.data(), n](const HostViews& got, const HostViews&) {
      return look_uniform(&got(out), n);
    });
    // A program makes its pool once.
    const Kokkos::Random_XorShift64_Pool<Exec> pool(reference::hash(bench.seed(), 0));
    time_range(
        bench, (n + draws_per_state - 1) / draws_per_state, KOKKOS_LAMBDA(int item) {
          auto generator = pool.get_state();
          const int first = item * draws_per_state;
          for (int i = first; i < first + draws_per_state && i < n; ++i) out(i) = generator.drand();
          pool.free_state(generator);
        });
  }
};

namespace {

const Register<ScatterHistogram, int> container_scatter(idiom(
    {.name = "container.scatter",
     .description = "Make a ScatterView, count keys in it and contribute",
     .shape = {16384},
     .variants = plain_and_raw,
     .params = {integer_param("slots", 4096, "How many places the items update", 1, 1 << 24)}}));
const Register<MapKeys, int> container_map(
    idiom({.name = "container.map",
           .description = "Make an UnorderedMap, insert keys and find others",
           .shape = {2000}}));
const Register<DrawFromPool, double> container_random(
    idiom({.name = "container.random",
           .description = "Draw reals from a Random_XorShift64_Pool",
           .shape = {16384}}));

}  // namespace
}  // namespace gpukit::idioms
