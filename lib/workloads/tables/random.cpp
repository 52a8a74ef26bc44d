// check.random: that both pools' numbers lie in the range asked for, and spread over it.
#include <Kokkos_Random.hpp>
#include <algorithm>
#include <cmath>

#include "workloads/tables/table.hpp"

// The numbers must lie from `least` up to `most`.
// clang-format off
#define GPUKIT_RANGES(ROW, f, T) \
  ROW(#f ".below", 0, high, std::is_integral_v<T>, generator.f(T(high))) \
  ROW(#f ".between", low, high, std::is_integral_v<T>, generator.f(T(low), T(high)))
#define GPUKIT_RANDOM(ROW) \
  GPUKIT_RANGES(ROW, urand, std::uint32_t) \
  GPUKIT_RANGES(ROW, urand64, std::uint64_t) \
  GPUKIT_RANGES(ROW, rand, int) \
  GPUKIT_RANGES(ROW, rand64, std::int64_t) \
  GPUKIT_RANGES(ROW, frand, float) \
  GPUKIT_RANGES(ROW, drand, double) \
  ROW("urand", 0, 0x1p32, true, generator.urand()) \
  ROW("urand64", 0, 0x1p64, false, generator.urand64()) \
  ROW("rand", 0, 0x1p31, true, generator.rand()) \
  ROW("rand64", 0, 0x1p63, false, generator.rand64()) \
  ROW("frand", 0, 1, false, generator.frand()) \
  ROW("drand", 0, 1, false, generator.drand()) \
  ROW("normal", 0, 1, false, 0.5 + 0.5 * kokkos_math::erf((generator.normal(low, high) - low) / high * 0.7071067811865476))
// clang-format on

namespace gpukit::tables {

template <class Pool>
struct RandomKernel {
  KOKKOS_FUNCTION void operator()(int i) const {
    auto generator = pool.get_state();
    for (int k = 0; k < each; ++k) out[i * each + k] = next(generator, which);
    pool.free_state(generator);
  }

  KOKKOS_FUNCTION double next(typename Pool::generator_type& generator, int row) const {
#define GPUKIT_RANDOM_CALL(name, least, most, is_whole, ...) \
  if (row-- == 0) return static_cast<double>(__VA_ARGS__);
    GPUKIT_RANDOM(GPUKIT_RANDOM_CALL)
    return 0;
  }

  static constexpr int items = 8, each = 128;
  Pool pool;
  int which;
  double low, high;
  double* out;
};

/// Whole numbers leave out `most`. Reals may round to it.
void expect_uniform(Probe& probe, const Numbers& got, Number least, Number most, bool is_whole) {
  const auto [lowest, highest] = std::minmax_element(got.begin(), got.end());
  const Number top = is_whole ? most - 1 : most;
  probe.expect("the least", *lowest, std::max(*lowest, least));
  probe.expect("the greatest", *highest, std::min(*highest, top));
  // A sound generator misses any of these less than once in 10^15 draws.
  const Number width = most - least, margin = is_whole ? std::floor(width / 16) : width / 16;
  probe.expect("the least", {*lowest}, {least}, {0, margin});
  probe.expect("the greatest", {*highest}, {top}, {0, margin});
  probe.expect("the mean", {sum_of(got) / got.size()}, {(least + top) / 2}, {0, width * 0.085L});
}

template <class Exec, class Pool>
void check_random(Probe& probe, int row) {
  using Kernel = RandomKernel<Pool>;
  const double low = probe.pick("low", 1, 99), high = low + probe.pick("width", 1, 16 + probe.n);
  const Kernel kernel{Pool(probe.between(1, 1 << 30)), row, low, high,
                      probe.put<double>(filled(Kernel::items * Kernel::each))};
  launch<Exec>(Kernel::items, kernel);
#define GPUKIT_RANDOM_RESULT(name, least, most, is_whole, ...) \
  if (row-- == 0) expect_uniform(probe, probe.get(kernel.out), least, most, is_whole);
  GPUKIT_RANDOM(GPUKIT_RANDOM_RESULT)
}

template <class Exec>
void check_fill_random(Probe& probe, int /*which*/) {
  const int low = probe.pick("low", -99, 99), high = low + probe.pick("width", 1, 16),
            n = 1024 + probe.n;
  const Vector<Exec, int> view(probe.put<int>(filled(n, high + 1)), n);
  Kokkos::fill_random(view, Kokkos::Random_XorShift64_Pool<Exec>(probe.between(1, 1 << 30)), low,
                      high);
  expect_uniform(probe, probe.get(view.data()), low, high, true);
}

struct Randoms {
  template <class Exec>
  static Rows rows() {
    Rows rows;
#define GPUKIT_RANDOM_NAME(name, ...) name,
    for (const std::string name : {GPUKIT_RANDOM(GPUKIT_RANDOM_NAME)}) {
      add_row(rows, "xorshift64." + name, 0,
              check_random<Exec, Kokkos::Random_XorShift64_Pool<Exec>>);
      add_row(rows, "xorshift1024." + name, 0,
              check_random<Exec, Kokkos::Random_XorShift1024_Pool<Exec>>);
    }
    add_row(rows, "fill_random", 0, check_fill_random<Exec>);
    return rows;
  }
};

const RegisterTable<Randoms> randoms("check.random", "The ranges of both random pools", 100);

}  // namespace gpukit::tables
