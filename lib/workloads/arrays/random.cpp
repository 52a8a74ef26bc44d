// random.*: filling an array with random numbers.
#include "gpukit/array/random.hpp"

#include <Kokkos_Random.hpp>
#include <memory>

#include "gpukit/reference/random.hpp"
#include "workloads/arrays/built_in.hpp"
#include "workloads/arrays/plain.hpp"

namespace gpukit::workloads {
namespace {

using reference::Distribution;

template <class T, Distribution Kind>
struct Draw {
  template <class Generator>
  KOKKOS_INLINE_FUNCTION void operator()(Index, Generator& generator, T& out) const {
    if constexpr (Kind == Distribution::normal) {
      out = static_cast<T>(generator.normal());
    } else if constexpr (std::is_floating_point_v<T>) {
      out = Kokkos::rand<Generator, T>::draw(generator);
    } else {
      out = static_cast<T>(sizeof(T) == 8 ? generator.urand64() : generator.urand());
    }
  }
};

/// Taking a generator from the pool costs more than a draw, so each is used for many, as
/// `Kokkos::fill_random` does.
constexpr Index draws_per_turn = 128;

template <class Exec, class Walk, class Body>
struct DrawFromPool {
  Walk walk;
  Kokkos::Random_XorShift64_Pool<Exec> pool;
  Index items_per_turn;
  Index turns = (walk.items + items_per_turn - 1) / items_per_turn;

  KOKKOS_INLINE_FUNCTION void operator()(Index turn) const {
    auto generator = pool.get_state();
    for (Index k = 0; k < items_per_turn; ++k) {
      const Index item = is_host_backend<Exec> ? turn * items_per_turn + k : k * turns + turn;
      if (item < walk.items) walk.visit(item, Body{}, generator);
    }
    pool.free_state(generator);
  }
};

template <Distribution Kind>
struct RandomFill {
  template <class Exec, class T>
  void declare(Bench<Exec, T>& bench) const {
    bench.repeatable();
    const std::uint64_t seed = bench.declaration().seed();
    const auto out = bench.out();
    bench.expect(random_values(bench.dtype, Kind, promise_of(bench.declaration()), seed));

    // A GPU's pool is large, so it is made only when it is needed.
    if (bench.spec().variant == Variant::plain) {
      const auto use = [&](auto walk, const char* path) {
        using Pool = Kokkos::Random_XorShift64_Pool<Exec>;
        const Index items = draws_per_turn * walk.items / (bench.size() + 1) + 1;
        const DrawFromPool<Exec, decltype(walk), Draw<T, Kind>> kernel{walk, Pool(seed), items};
        plain::launch(bench, Range<Exec>(0, kernel.turns), kernel, path);
      };
      plain::with_walk(use, out);
    }

    const auto generator = std::make_shared<RandomGenerator>(seed);
    bench.tuned([exec = Exec(), out = out.span(), generator] {
      if constexpr (Kind == Distribution::normal) {
        gpukit::fill_normal(exec, out, *generator);
      } else {
        gpukit::fill_uniform(exec, out, *generator);
      }
    });
  }
};

const Register<RandomFill<Distribution::uniform>, Numbers> random_uniform(
    built_in("random.uniform", "Reals in [0, 1), or integers over their whole range"));
const Register<RandomFill<Distribution::normal>, Reals> random_normal(
    built_in("random.normal", "Normal values of mean 0 and variance 1"));

}  // namespace
}  // namespace gpukit::workloads
