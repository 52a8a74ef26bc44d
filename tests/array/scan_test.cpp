// What scans carry from one part of a line to the next, and in which order.
#include <limits>

#include "support.hpp"

namespace gpukit::test {
namespace {

/// Composes maps x -> a x + b modulo 2^16, each packed as two halves. It does not commute.
struct ThenApply {
  GPUKIT_FUNCTION int operator()(int first, int second) const {
    const auto f = static_cast<unsigned>(first);
    const auto g = static_cast<unsigned>(second);
    const unsigned slope = g >> 16 | 1;
    return static_cast<int>((slope * (f >> 16 | 1)) << 16 | ((slope * f + g) & 0xffff));
  }
};

/// Both operands lie in one buffer: apart, overlapping, or as the very same elements.
template <class T, class Scan, class Combine>
void check_scans(const Scan& run, const Combine& combine, T start) {
  Rng rng(9);
  for (int trial = 0; trial < 100; ++trial) {
    const Indices extents = random_extents(rng);
    const ScanOptions options{random_dim(rng, extents), between(rng, 0, 1) == 0};
    const Placement out = random_placement(rng, extents);
    Placement in = trial % 4 == 0 ? out : random_placement(rng, extents);
    in.origin += trial % 4 < 2 ? 0 : out.buffer_size;
    INFO(in.describe(), " along ", options.dim, " into ", out.describe());

    Modelled<T> all(rng, out.buffer_size + in.buffer_size);
    for (T& value : all.model) value = static_cast<T>(value * 1234567 + 89);
    all.buffer = from_host(Exec(), all.model);
    run(all.span(out), all.span(in), options, start);
    Vector<T> values = all.values(in);
    for (const Indices& line : lines_of(extents, options.dim)) {
      T carry = start;
      for (const Index position : line) {
        const T before = std::exchange(carry, combine(carry, values[position]));
        values[position] = options.exclusive ? before : carry;
      }
    }
    all.expect(out, values);
    REQUIRE(all.matches());
  }
}

}  // namespace

TEST_CASE("scans carry across block edges") {
  on_every_path([] {
    CHECK(to_host(cumsum(Exec(), ones<int>(Exec(), {513}), {}, 1)) == counting<Index>(513, 2));
    const auto columns = cumsum(Exec(), ones<int>(Exec(), {1025, 2}), {.dim = 0});
    CHECK(to_host(slice(columns, {{}, 0})) == counting<Index>(1025, 1));
    CHECK(to_host(slice(columns, {{}, 1})) == counting<Index>(1025, 1));
    const Indices signs = to_host(cumprod(Exec(), full(Exec(), {100001}, -1), {}, 3));
    CHECK(std::count(signs.begin(), signs.end(), -3) == 50001);
    CHECK(signs.back() == -3);
  });
}

TEST_CASE("a scan that threads share counts each element and its start value once") {
  on_every_path([] {
    for (const Index n : {6200, 20011, 65536, 65537}) {
      const auto a = ones<Index>(Exec(), {n});
      CHECK(to_host(cumsum(Exec(), a, {}, 5)) == counting<Index>(n, 6));
      cumsum(Exec(), a, a, {.exclusive = true}, 5);
      CHECK(to_host(a) == counting<Index>(n, 5));
    }
  });
}

TEST_CASE("long scans of small integers and of factors carry their state to the end") {
  on_every_path([] {
    constexpr Index n = 200001;
    const auto bytes = ones<std::int8_t>(Exec(), {n});
    CHECK(to_host(cumsum(Exec(), bytes, {.exclusive = true}, 5)) == counting<Index>(n, 5));

    Vector<double> factors(n, 1);
    for (Index i = 0; i < n; i += 5000) factors[i] = -2;
    Vector<double> expected(n);
    std::partial_sum(factors.begin(), factors.end(), expected.begin(), std::multiplies());
    CHECK(to_host(cumprod(Exec(), from_host(Exec(), factors))) == expected);
  });
}

TEST_CASE("a scan on a CPU stays in range where only the total of a part would leave it") {
  if (!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) return;
  const auto check = [](Index n, double first, double factor) {
    for (const Index place : {n / 10, n / 2, n - 100}) {
      INFO(n, " factors from ", first, ", with two of ", factor, " at ", place);
      Vector<double> x(n, 1);
      x[0] = first;
      x[place] = x[place + 40] = factor;
      Vector<double> expected(n);
      std::partial_sum(x.begin(), x.end(), expected.begin(), std::multiplies());
      CHECK(to_host(cumprod(Exec(), from_host(Exec(), x))) == expected);
    }
  };
  on_host_paths([&] {
    for (const Index n : {20000, 100000}) {
      check(n, 0, 0x1p600);
      check(n, 0x1p-600, 0x1p600);
      check(n, 0x1p600, 0x1p-600);
    }
    Vector<float> x(200000, 0);
    for (Index i = 0; i < 4096; ++i) x[100000 + i] = i % 2 == 0 ? 0x1p123F : -0x1p123F;
    Vector<float> expected(x.size());
    std::partial_sum(x.begin(), x.end(), expected.begin());
    CHECK(to_host(cumsum(Exec(), from_host(Exec(), x))) == expected);
  });
}

TEST_CASE("a literal start value does not narrow a scan") {
  on_every_path([] {
    constexpr Index largest = std::numeric_limits<Index>::max();
    const auto a = from_host(Exec(), Indices{largest - 1, 1, 0});
    const Indices expected = {0, largest - 1, largest};
    CHECK(to_host(scan(Exec(), a, op::Add{}, 0, {.exclusive = true})) == expected);
    CHECK(to_host(cumsum(Exec(), a, {.exclusive = true}, 0)) == expected);
  });
}

TEST_CASE("scans over random shapes, strides and overlaps agree with a loop, and keep the order") {
  on_every_path([] {
    check_scans([](auto out, auto a, auto how, Index start) { cumsum(Exec(), out, a, how, start); },
                std::plus<>(), Index{17});
    check_scans([](auto out, auto a, auto how,
                   int start) { scan(Exec(), out, a, ThenApply{}, start, how); },
                ThenApply{}, 0x30005);
  });
}

}  // namespace gpukit::test
