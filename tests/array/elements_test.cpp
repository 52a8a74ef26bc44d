// Fill, transform, broadcast, copy and transpose.
#include <cmath>
#include <limits>

#include "support.hpp"

namespace gpukit::test {
namespace {

struct Mix {
  GPUKIT_FUNCTION int operator()(int x, int y) const { return 3 * x - y; }
};

struct MixWithPosition {
  GPUKIT_FUNCTION Index operator()(const KernelContext& context, std::int8_t x, double y) const {
    return 1000 * context.index + context.size + x - 2 * static_cast<Index>(y);
  }
};

struct Triple {
  std::int16_t parts[3];
  Triple(int value = 0) : parts{std::int16_t(value), std::int16_t(~value), 7} {}
  bool operator==(const Triple&) const = default;
};

/// Some extents become 1, and some leading ones go.
Indices shrunk(Rng& rng, Indices extents) {
  for (Index& extent : extents) extent = between(rng, 0, 2) == 0 ? 1 : extent;
  while (!extents.empty() && extents[0] == 1 && between(rng, 0, 1) == 0) {
    extents.erase(extents.begin());
  }
  return extents;
}

Placement stretched(Placement place, const Indices& extents) {
  for (std::size_t dim = 0; dim < place.extents.size(); ++dim) {
    if (place.extents[dim] == 1) place.strides[dim] = 0;
  }
  place.strides.insert(place.strides.begin(), extents.size() - place.extents.size(), 0);
  place.extents = extents;
  return place;
}

/// All three operands lie in one buffer: apart, overlapping, or as the very same elements.
template <class F, class Expected>
void check_broadcasts(const F& functor, const Expected& expected) {
  Rng rng(2);
  for (int trial = 0; trial < 120; ++trial) {
    const Indices extents = random_extents(rng);
    const Placement out = random_placement(rng, extents);
    Placement x = trial % 5 == 0 ? out : random_placement(rng, extents);
    Placement y = random_placement(rng, trial % 2 == 0 ? extents : shrunk(rng, extents));
    const Index gap = trial % 3 == 0 ? 0 : out.buffer_size;
    x.origin += trial % 10 == 0 ? 0 : gap;
    y.origin += gap;
    INFO(out.describe(), " from ", x.describe(), " and ", y.describe());

    Modelled<int> all(rng, out.buffer_size + std::max(x.buffer_size, y.buffer_size));
    Vector<int> values = all.values(x);
    const Vector<int> others = all.values(stretched(y, extents));
    std::transform(values.begin(), values.end(), others.begin(), values.begin(), expected);
    broadcast(Exec(), all.span(out), functor, all.span(x), all.span(y));
    all.expect(out, values);
    REQUIRE(all.matches());
  }
}

template <class T>
void check_copies() {
  Rng rng(3);
  for (int trial = 0; trial < 30; ++trial) {
    const Indices extents = random_extents(rng);
    const Placement first = random_placement(rng, extents);
    const Placement second = random_placement(rng, extents);
    INFO(first.describe(), " and ", second.describe());
    const Index size = std::max(first.buffer_size, second.buffer_size);
    Modelled<T> device(rng, size);
    Modelled<T> host(rng, size);
    Vector<T> memory = host.model;
    const auto on_host = [&](const Placement& place) {
      return wrap_host(memory.data() + place.origin, place.extents, place.strides);
    };

    copy(Exec(), device.span(first), on_host(second));
    device.expect(first, host.values(second));
    copy(Exec(), device.span(second), device.span(first));
    device.expect(second, device.values(first));
    REQUIRE(device.matches());
    copy(Exec(), on_host(first), device.span(second));
    host.expect(first, device.values(second));
    REQUIRE(memory == host.model);
  }
}

/// Within 5 units in the last place, and of the same class and sign.
bool agrees(float got, double exact) {
  const auto rounded = static_cast<float>(exact);
  if (std::isnan(rounded)) return std::isnan(got);
  if (std::isinf(rounded) || exact == 0) {
    return got == rounded && std::signbit(got) == std::signbit(rounded);
  }
  const float unit = std::nextafter(std::abs(rounded), INFINITY) - std::abs(rounded);
  return std::abs(got - exact) <= 5.0 * unit;
}

template <class F>
void check_math(const F& functor, double (*exact)(double)) {
  Vector<float> inputs = {1e10F, -1e10F, 3e38F,  NAN,     INFINITY, -INFINITY,
                          0.0F,  -0.0F,  1e-40F, -1e-40F, 88.5F,    -100.0F};
  for (int i = 0; i < 600; ++i) inputs.push_back(0.173F * static_cast<float>(i - 100));
  const auto x = from_host(Exec(), inputs);
  for (const Index step : {1, 2}) {
    const auto out =
        slice(allocate<float>(Exec(), {x.size() * step}), {{0, x.size() * step, step}});
    const auto in = slice(similar(x), {{x.size() - 1, -1, -1}});
    copy(Exec(), in, x);
    transform(Exec(), out, functor, step == 1 ? x : in);
    const Vector<float> got = to_host(out);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      INFO(inputs[i], " gave ", got[i]);
      REQUIRE(agrees(got[i], exact(inputs[i])));
    }
  }
}

}  // namespace

TEST_CASE("every element is visited once, wherever the one long extent is") {
  on_every_path([] {
    for (int dim = 0; dim < 4; ++dim) {
      Indices extents(4, 1);
      extents[dim] = 1 << 20;
      const auto a = zeros<int>(Exec(), extents);
      transform(Exec(), a, op::Offset<int>{1}, a);
      CHECK(to_host(a) == Vector<int>(1 << 20, 1));
    }
  });
}

TEST_CASE("filling a 2x2x2 window of 4x4x4 changes exactly those 8") {
  on_every_path([] {
    const auto a = zeros<int>(Exec(), {4, 4, 4});
    fill(Exec(), slice(a, {{1, 3}, {1, 3}, {1, 3}}), 9);
    Vector<int> expected(64, 0);
    for (const int offset : {21, 22, 25, 26, 37, 38, 41, 42}) expected[offset] = 9;
    CHECK(to_host(a) == expected);
  });
}

TEST_CASE("fill and iota write their elements and nothing else") {
  on_every_path([] {
    Rng rng(4);
    for (int trial = 0; trial < 60; ++trial) {
      const Placement place = random_placement(rng, random_extents(rng));
      INFO(place.describe());
      Modelled<int> a(rng, place.buffer_size);
      const Index size = a.span(place).size();
      trial % 2 == 0 ? fill(Exec(), a.span(place), 1234) : iota(Exec(), a.span(place));
      a.expect(place, trial % 2 == 0 ? Vector<int>(size, 1234) : counting(size, 0));
      REQUIRE(a.matches());
    }
  });
}

TEST_CASE("random strides, broadcasts and overlaps agree with a loop over copied inputs") {
  on_every_path([] {
    check_broadcasts(Mix{}, [](int x, int y) { return 3 * x - y; });
    check_broadcasts(op::Triad<int>{7}, [](int x, int y) { return x + 7 * y; });
  });
}

TEST_CASE("operands may differ in type, and the context gives the row-major position") {
  on_every_path([] {
    Rng rng(5);
    for (int trial = 0; trial < 50; ++trial) {
      const Indices extents = random_extents(rng);
      const Placement out = random_placement(rng, extents);
      const Placement x = random_placement(rng, extents);
      const Placement y = random_placement(rng, extents);
      INFO(out.describe(), " from ", x.describe(), " and ", y.describe());
      Modelled<double> outs(rng, out.buffer_size);
      const Modelled<std::int8_t> xs(rng, x.buffer_size);
      const Modelled<double> ys(rng, y.buffer_size);
      transform(Exec(), outs.span(out), MixWithPosition{}, xs.span(x), ys.span(y));

      const Vector<std::int8_t> small = xs.values(x);
      Vector<double> values = ys.values(y);
      for (Index i = 0, n = std::ssize(values); i < n; ++i) {
        values[i] = static_cast<double>(1000 * i + n + small[i]) - 2 * values[i];
      }
      outs.expect(out, values);
      REQUIRE(outs.matches());
    }
  });
}

TEST_CASE("an output shifted against its input sees the input as it was") {
  on_every_path([] {
    const auto a = from_host(Exec(), counting(100000, 0));
    transform(Exec(), slice(a, {{1, 100000}}), op::Offset<int>{0}, slice(a, {{0, 99999}}));
    CHECK(to_host(slice(a, {{1, 100000}})) == counting(99999, 0));
  });
}

TEST_CASE("an output wider than the input at the same address sees the input as it was") {
  on_every_path([] {
    const auto wide = allocate<int>(Exec(), {100});
    const auto narrow = wrap(Exec(), reinterpret_cast<std::int8_t*>(wide.data()), {100});
    copy(Exec(), narrow, from_host(Exec(), counting<std::int8_t>(100, 0)));
    transform(Exec(), wide, op::Offset<int>{1}, narrow);
    CHECK(to_host(wide) == counting(100, 1));
  });
}

TEST_CASE("shapes that do not fit are errors, and nothing is written") {
  const auto a = ones<int>(Exec(), {2, 3});
  const auto row = ones<int>(Exec(), {1, 3});
  CHECK_ERROR(transform(Exec(), a, Mix{}, a, row), "gpukit::transform: shapes 2x3 and 1x3 differ");
  CHECK_ERROR(transform(Exec(), a, Mix{}, a, flatten(a)), "2x3 and 6 differ");
  CHECK_ERROR(copy(Exec(), a, row), "gpukit::copy: shapes 2x3 and 1x3 differ");
  CHECK_ERROR(broadcast(Exec(), row, Mix{}, a, a), "shape 2x3 does not stretch to 1x3");
  CHECK_ERROR(broadcast(Exec(), Mix{}, a, flatten(a)), "2x3 and 6 do not stretch");
  CHECK_ERROR(fill(Exec(), wrap(Exec(), a.data(), {2, 3}, {2, 1}), 0), "own elements overlap");
  CHECK_ERROR(fill(Exec(), wrap(Exec(), a.data(), {2}, {0}), 0), "own elements overlap");
  CHECK_ERROR(transpose(Exec(), a, a), "2x3 and 3x2 differ");
  CHECK(to_host(a) == Vector<int>(6, 1));
}

TEST_CASE("scalars and extents of 1 stretch") {
  on_every_path([] {
    const auto column = reshape(from_host(Exec(), {1, 2, 3}), {3, 1});
    const auto row = ones<int>(Exec(), {1, 2});
    const auto table = evaluate(Exec(), column * row);
    CHECK(table.shape() == Shape{3, 2});
    CHECK(to_host(table) == Vector<int>{1, 1, 2, 2, 3, 3});
    CHECK(to_host(broadcast(Exec(), Mix{}, 10, column)) == Vector<int>{29, 28, 27});
    assign(Exec(), table, -(table - 2 * row) / 1 + lazy(MixWithPosition{}, 0, column) * 10);
    CHECK(to_host(table) == Vector<int>{41, 10041, 20020, 30020, 39999, 49999});
  });
}

TEST_CASE("a + b * c is one labelled kernel, with no temporary") {
  static Vector<std::string> events;
  const auto a = full(Exec(), {5}, 2);
  const auto out = similar(a);
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback(
      [](const char* label, uint32_t, uint64_t*) { events.emplace_back(label); });
  tools::set_allocate_data_callback([](Kokkos::Tools::SpaceHandle, const char*, const void*,
                                       uint64_t) { events.emplace_back("allocation"); });
  assign(Exec(), out, a + a * a);
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);
  CHECK(events == Vector<std::string>{"gpukit::broadcast"});
  CHECK(to_host(out) == Vector<int>(5, 6));
}

TEST_CASE("the arithmetic functors compute their formulas, and integers wrap") {
  on_every_path([] {
    const auto x = full(Exec(), {40}, 3);
    const auto y = full(Exec(), {40}, std::numeric_limits<int>::max());
    CHECK(to_host(transform(Exec(), op::Scale<int>{5}, x)) == Vector<int>(40, 15));
    CHECK(to_host(transform(Exec(), op::Square{}, x)) == Vector<int>(40, 9));
    CHECK(to_host(transform(Exec(), op::Add{}, y, y)) == Vector<int>(40, -2));
    CHECK(to_host(transform(Exec(), op::Multiply{}, y, y)) == Vector<int>(40, 1));
    CHECK(to_host(transform(Exec(), op::Fma{}, x, y, y)) == Vector<int>(40, 4));
    const auto z = full(Exec(), {40}, Complex(1, 2));
    CHECK(to_host(transform(Exec(), op::Square{}, z)) == Vector<Complex>(40, Complex(-3, 4)));
  });
}

TEST_CASE("math is right for huge arguments, NaN, infinities, zeros and subnormals") {
  on_every_path([] {
    const auto sines = transform(Exec(), op::Sin{}, full(Exec(), {64}, 1e10F));
    CHECK(to_host(sines)[0] == doctest::Approx(-0.4875).epsilon(1e-4));
    check_math(op::Sin{}, [](double x) { return std::sin(x); });
    check_math(op::Exp{}, [](double x) { return std::exp(x); });
    check_math(op::Log{}, [](double x) { return std::log(x); });
    check_math(op::Sqrt{}, [](double x) { return std::sqrt(x); });
  });
}

TEST_CASE("one strided row copies between all memory kinds, and to the host") {
  on_every_path([] {
    for (const MemoryKind from : all_values<MemoryKind>()) {
      const auto a = reshape(from_host(Exec(), counting(12, 0), from), {2, 6});
      const auto row = slice(a, {1, {0, 6, 2}});
      CHECK(to_host(row) == Vector<int>{6, 8, 10});
      for (const MemoryKind to : all_values<MemoryKind>()) {
        CHECK(to_host(clone(Exec(), row, to)) == Vector<int>{6, 8, 10});
      }
    }
  });
}

TEST_CASE("copies of any element size, strides, overlap and direction agree with a loop") {
  on_every_path([] {
    check_copies<std::int8_t>();
    check_copies<Triple>();
    check_copies<Complex>();
  });
}

TEST_CASE("a copy to or from a GPU packs the strides of each side") {
  const auto a = reshape(from_host(Exec(), counting(12, 0), MemoryKind::pinned), {3, 4});
  const Span<int> column = slice(a, {{}, 1});
  const Span<int> on_gpu(column.data(), column.mapping(), {MemoryKind::pinned, true});
  Vector<int> memory(5, -1);
  const auto on_host = wrap_host(memory.data(), {3}, {2});
  detail::copy_across(Exec(), detail::output(on_host), detail::input(on_gpu));
  CHECK(memory == Vector<int>{1, -1, 5, -1, 9});
  memory = {20, -1, 21, -1, 22};
  detail::copy_across(Exec(), detail::output(on_gpu), detail::input(on_host));
  CHECK(to_host(a) == Vector<int>{0, 20, 2, 3, 4, 21, 6, 7, 8, 22, 10, 11});
}

TEST_CASE("transpose handles partial tiles, any strides, and overlap") {
  on_every_path([] {
    Rng rng(6);
    for (int trial = 0; trial < 40; ++trial) {
      const Index rows = between(rng, 0, trial % 4 == 0 ? 400 : 40);
      const Index columns = between(rng, 1, 200);
      Placement in = random_placement(rng, {rows, columns});
      const Placement out = random_placement(rng, {columns, rows});
      in.origin += trial % 2 == 0 ? 0 : out.buffer_size;
      INFO(out.describe(), " from ", in.describe());
      Modelled<int> all(rng, in.buffer_size + out.buffer_size);
      transpose(Exec(), all.span(out), all.span(in));
      all.expect(out, all.values({out.extents, {in.strides[1], in.strides[0]}, in.origin}));
      REQUIRE(all.matches());
    }
  });
}

TEST_CASE("the kernel path says what ran") {
  const auto a = ones<int>(Exec(), {64, 64});
  const auto path_of = [&](const auto& functor, const Array<int, Exec>& x) {
    transform(Exec(), x, functor, x, x);
    return name_of(last_kernel_path());
  };
  if (is_host_backend<Exec>) {
    CHECK(path_of(op::Add{}, a) == "simd-flat");
    CHECK(path_of(op::Add{}, permute(a, {1, 0})) == "simd-flat");
    CHECK(path_of(op::Add{}, slice(reshape(a, {4, 1024}), {{}, {0, 800}})) == "simd-rows");
    CHECK(path_of(op::Add{}, slice(a, {{}, {0, 50}})) == "host-rows");
    CHECK(path_of(Mix{}, a) == "host-flat");
    CHECK(path_of(Mix{}, slice(a, {{}, {0, 50}})) == "host-rows");
    CHECK(path_of(Mix{}, slice(a, {{}, 0})) == "host-strided");
  }
  CHECK(path_of(Mix{}, slice(a, {{0, 0}})) == "none");
  force_portable_kernels(true);
  CHECK(path_of(op::Add{}, a) == "portable-flat");
  CHECK(path_of(op::Add{}, slice(a, {{}, 0})) == "portable-strided");
  force_portable_kernels(false);
}

TEST_CASE("division by multiplication is exact up to and past 2^31") {
  Rng rng(7);
  const Index edge = Index{1} << 31;
  Indices divisors = {1, 2, 3, 7, 641, 65535, 65536, 65537, edge - 1, edge, edge + 1, 5 * edge};
  for (int i = 0; i < 300; ++i) divisors.push_back(between(rng, 1, edge >> (i % 30)));
  for (const Index d : divisors) {
    const Index last = (edge - 1) / d * d;
    for (const Index n : {Index{0}, d - 1, d, std::max<Index>(last - 1, 0), last, edge - 1, edge,
                          7 * edge + 3, between(rng, 0, edge)}) {
      REQUIRE(portable::Divisor(d).quotient(n) == n / d);
    }
  }
}

}  // namespace gpukit::test
