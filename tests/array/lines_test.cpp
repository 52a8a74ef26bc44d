// Reductions and findall, and the rules that scans share with them.
#include <cmath>
#include <limits>

#include "support.hpp"

namespace gpukit::test {
namespace {

constexpr Index largest = std::numeric_limits<Index>::max();

template <class T>
using SumOf = decltype(sum(Exec(), Span<T>()));
static_assert(std::is_same_v<SumOf<float>, float>);
static_assert(std::is_same_v<SumOf<std::int8_t>, std::int64_t>);
static_assert(std::is_same_v<Widened<std::uint8_t>, std::uint64_t>);
static_assert(std::is_same_v<decltype(mean(Exec(), Span<const Index>())), double>);
static_assert(std::is_same_v<decltype(cumsum(Exec(), Span<int>())), Array<Index, Exec>>);

struct IsOdd {
  GPUKIT_FUNCTION bool operator()(int x) const { return x % 2 != 0; }
};

Vector<int> gathered(const Vector<int>& values, const Indices& positions) {
  Vector<int> line;
  for (const Index position : positions) line.push_back(values[position]);
  return line;
}

using Reduce = detail::FunctionRef<void(const Span<Index>&, const Span<int>&, int dim)>;

void check_reductions(Reduce reduce, detail::FunctionRef<Index(const Vector<int>&)> expected) {
  Rng rng(8);
  for (int trial = 0; trial < 70; ++trial) {
    Indices extents = random_extents(rng);
    std::replace(extents.begin(), extents.end(), 0, 1);
    const int dim = random_dim(rng, extents);
    Indices reduced = dim == all_dims ? Indices() : extents;
    if (dim != all_dims) reduced[dim] = 1;
    if (dim != all_dims && trial % 2 == 0) reduced.erase(reduced.begin() + dim);
    const Placement in = random_placement(rng, extents);
    const Placement out = random_placement(rng, reduced);
    INFO(in.describe(), " along ", dim, " into ", out.describe());

    const Modelled<int> ins(rng, in.buffer_size);
    Modelled<Index> outs(rng, out.buffer_size);
    reduce(outs.span(out), ins.span(in), dim);
    const Vector<int> values = ins.values(in);
    Indices results;
    for (const Indices& line : lines_of(extents, dim)) {
      results.push_back(expected(gathered(values, line)));
    }
    outs.expect(out, results);
    REQUIRE(outs.matches());
  }
}

}  // namespace

TEST_CASE("the basic reductions, scans and findall") {
  on_every_path([] {
    const auto a = from_host(Exec(), {1, 2, 3, 4});
    CHECK(sum(Exec(), a) == 10);
    CHECK(prod(Exec(), a) == 24);
    CHECK(mean(Exec(), a) == 2.5);
    CHECK(dot(Exec(), a, a) == 30);
    CHECK(count(Exec(), a, IsOdd{}) == 2);
    CHECK(map_reduce(Exec(), a, op::Square{}, op::Add{}, Index{100}) == 130);
    CHECK(to_host(cumsum(Exec(), a)) == Indices{1, 3, 6, 10});
    CHECK(to_host(cumprod(Exec(), a)) == Indices{1, 2, 6, 24});
    CHECK(to_host(findall(Exec(), from_host(Exec(), {1, -2, 3, -4}), op::Greater<int>{0})) ==
          Indices{0, 2});

    const auto m = reshape(a, {2, 2});
    CHECK(to_host(sum(Exec(), m, 0)) == Indices{4, 6});
    CHECK(to_host(mean(Exec(), m, 1)) == Vector<double>{1.5, 3.5});
    CHECK(to_host(dot(Exec(), m, permute(m, {1, 0}), 1)) == Indices{7, 22});
    CHECK(to_host(count(Exec(), m, IsOdd{}, 0)) == Indices{2, 0});
    CHECK(to_host(map_reduce(Exec(), m, op::Square{}, op::Add{}, Index{1}, 1)) == Indices{6, 26});
  });
}

TEST_CASE("no elements give 0, 1, an empty array or a clear error") {
  on_every_path([] {
    for (const Shape& shape : {Shape{0}, Shape{0, 5}, Shape{5, 0}}) {
      const auto a = zeros<int>(Exec(), shape);
      CHECK(sum(Exec(), a) == 0);
      CHECK(prod(Exec(), a) == 1);
      CHECK(cumsum(Exec(), a).shape() == shape);
      CHECK(findall(Exec(), a, IsOdd{}).shape() == Shape{0});
      CHECK_ERROR(minimum(Exec(), a), "gpukit::minimum: there is no answer for no elements");
      CHECK_ERROR(argmin(Exec(), a), "no elements");
      CHECK_ERROR(mean(Exec(), a), "no elements");
    }
    const auto a = zeros<int>(Exec(), {20, 0});
    CHECK(to_host(prod(Exec(), a, 1)) == Indices(20, 1));
    CHECK(minimum(Exec(), a, 0).empty());
    CHECK_ERROR(minimum(Exec(), a, 1), "no elements");
  });
}

TEST_CASE("a wrong dimension or output is refused") {
  const auto a = ones<int>(Exec(), {2, 3});
  const auto out = allocate<Index>(Exec(), {3});
  CHECK_ERROR(sum(Exec(), a, 2), "gpukit::sum: shape 2x3 has no dimension 2");
  CHECK_ERROR(cumsum(Exec(), a, {.dim = -1}), "no dimension -1");
  CHECK_ERROR(sum(Exec(), out, a, 1), "the output has shape 3, but the result has 2");
  CHECK_ERROR(sum(Exec(), out, ones<int>(Exec(), {3, 16}), 0), "but the result has 16");
  CHECK_ERROR(cumsum(Exec(), out, a), "shapes 3 and 2x3 differ");
  CHECK_ERROR(dot(Exec(), a, flatten(a)), "shapes 2x3 and 6 differ");
}

TEST_CASE("extremes respect infinities, signs, NaN and ties") {
  on_every_path([] {
    for (const Index n : {1000, 200000}) {
      Vector<float> values(n, -INFINITY);
      CHECK(maximum(Exec(), from_host(Exec(), values)) == -INFINITY);
      CHECK(argmax(Exec(), from_host(Exec(), values)) == 0);
      values = counting(n, -1e6F);
      CHECK(maximum(Exec(), from_host(Exec(), values)) == values.back());
      values[500] = values[n - 1] = -2e6F;
      CHECK(argmin(Exec(), from_host(Exec(), values)) == 500);

      values[734] = values[990] = NAN;
      const auto a = from_host(Exec(), values);
      CHECK(std::isnan(minimum(Exec(), a)));
      CHECK(std::isnan(maximum(Exec(), slice(a, {{0, n, 2}}))));
      CHECK(argmin(Exec(), a) == 734);
      CHECK(argmax(Exec(), slice(a, {{0, n, 2}})) == 367);
      CHECK(to_host(argmin(Exec(), reshape(a, {n / 8, 8}), 0))[6] == 91);
      CHECK(std::isnan(to_host(minimum(Exec(), reshape(a, {n / 8, 8}), 0))[6]));
    }
  });
}

TEST_CASE("narrow, short and very wide matrices fold right along each dimension") {
  Rng rng(10);
  for (const Indices& extents : Vector<Indices>{{70001, 2},
                                                {9001, 7},
                                                {4099, 8},
                                                {1031, 20},
                                                {530, 63},
                                                {1100, 130},
                                                {3, 4100},
                                                {3, 3},
                                                {16, 16},
                                                {5, 17},
                                                {67, 65},
                                                {2049, 16},
                                                {2, 2051}}) {
    for (const Indices& strides : Vector<Indices>{
             {extents[1], 1}, {extents[1] + 3, 1}, {2 * extents[1], 2}, {1, extents[0]}}) {
      const Placement in{extents, strides, 1, extents[0] * (2 * extents[1] + 3)};
      const Modelled<int> ins(rng, in.buffer_size);
      const Vector<int> values = ins.values(in);
      for (const int dim : {0, 1, all_dims}) {
        INFO(in.describe(), " along ", dim);
        Indices sums;
        Indices places;
        for (const Indices& positions : lines_of(extents, dim)) {
          const Vector<int> line = gathered(values, positions);
          sums.push_back(std::accumulate(line.begin(), line.end(), Index{0}));
          places.push_back(std::min_element(line.begin(), line.end()) - line.begin());
        }
        CHECK(to_host(sum(Exec(), ins.span(in), dim)) == sums);
        CHECK(to_host(argmin(Exec(), ins.span(in), dim)) == places);
      }
    }
  }
}

TEST_CASE("small integers widen to 64 bits, which wrap") {
  on_every_path([] {
    const auto a = ones<std::int8_t>(Exec(), {4097});
    CHECK(sum(Exec(), a) == 4097);
    CHECK(to_host(cumsum(Exec(), a)) == counting<Index>(4097, 1));
    const auto huge = full(Exec(), {100}, largest);
    CHECK(sum(Exec(), huge) == -100);
    CHECK(to_host(cumsum(Exec(), huge)).back() == -100);
    CHECK(mean(Exec(), huge) == doctest::Approx(0x1p63));
  });
}

TEST_CASE("a float sum goes on past 2^24, whole, along a dimension and in a scan") {
  on_every_path([] {
    const auto a = ones<float>(Exec(), {100001, 16});
    fill(Exec(), slice(a, {0}), 0x1p30F);
    const auto column = slice(a, {{}, 3});
    const auto expected = static_cast<float>(0x1p30 + 100000);
    CHECK(sum(Exec(), a) == doctest::Approx(16 * expected).epsilon(1e-6));
    CHECK(sum(Exec(), column) == expected);
    CHECK(to_host(sum(Exec(), a, 0)) == Vector<float>(16, expected));
    CHECK(to_host(cumsum(Exec(), column)).back() == expected);
  });
}

TEST_CASE("complex numbers sum, scan and count") {
  on_every_path([] {
    const auto z = full(Exec(), {20000}, Complex(1, -2));
    CHECK(sum(Exec(), z) == Complex(20000, -40000));
    CHECK(to_host(cumsum(Exec(), z))[9999] == Complex(10000, -20000));
    CHECK(count(Exec(), z, op::Greater<Complex>{}) == 20000);
  });
}

TEST_CASE("reductions over random shapes, strides and dimensions agree with a loop") {
  using Line = const Vector<int>&;
  using Out = const Span<Index>&;
  using In = const Span<int>&;
  on_every_path([] {
    check_reductions([](Out out, In a, int dim) { sum(Exec(), out, a, dim); },
                     [](Line x) { return std::accumulate(x.begin(), x.end(), Index{0}); });
    check_reductions(
        [](Out out, In a, int dim) { dot(Exec(), out, a, clone(Exec(), a), dim); },
        [](Line x) { return std::inner_product(x.begin(), x.end(), x.begin(), Index{0}); });
    check_reductions([](Out out, In a, int dim) { argmin(Exec(), out, a, dim); },
                     [](Line x) { return std::min_element(x.begin(), x.end()) - x.begin(); });
    check_reductions(
        [](Out out, In a, int dim) {
          map_reduce(Exec(), out, a, op::Square{}, op::Add{}, Index{5}, dim);
        },
        [](Line x) { return std::inner_product(x.begin(), x.end(), x.begin(), Index{5}); });
  });
}

TEST_CASE("a reduction may write into its own input") {
  on_every_path([] {
    const auto a = ones<Index>(Exec(), {300, 300});
    sum(Exec(), slice(a, {299}), a, 1);
    CHECK(to_host(slice(a, {299})) == Indices(300, 300));
    for (const int dim : {0, 1}) {
      const auto small = ones<Index>(Exec(), {20, 20});
      sum(Exec(), slice(small, {3}), small, dim);
      CHECK(to_host(slice(small, {3})) == Indices(20, 20));
    }
  });
}

TEST_CASE("findall over random shapes, strides and densities agrees with a loop") {
  on_every_path([] {
    Rng rng(10);
    for (int trial = 0; trial < 80; ++trial) {
      const Placement place = random_placement(rng, random_extents(rng));
      INFO(place.describe());
      const Modelled<int> a(rng, place.buffer_size);
      const int threshold = Vector<int>{-101, 0, 99, 100}[trial % 4];
      const Vector<int> values = a.values(place);
      Indices above;
      Indices odd;
      for (Index i = 0; i < std::ssize(values); ++i) {
        if (values[i] > threshold) above.push_back(i);
        if (values[i] % 2 != 0) odd.push_back(i);
      }
      REQUIRE(to_host(findall(Exec(), a.span(place), op::Greater<int>{threshold})) == above);
      REQUIRE(count(Exec(), a.span(place), op::Greater<int>{threshold}) == std::ssize(above));
      REQUIRE(to_host(findall(Exec(), a.span(place), IsOdd{})) == odd);
    }
  });
}

TEST_SUITE("big") {
  TEST_CASE("the float sum of 2^26 ones is 67108864") {
    on_every_path([] { CHECK(sum(Exec(), ones<float>(Exec(), {1 << 26})) == 67108864.0F); });
  }

  TEST_CASE("kernels reach past 2^31 elements") {
    const Index row = Index{1} << 30;
    const auto a = zeros<std::int8_t>(Exec(), {3, row});
    CHECK(slice(a, {2, 0}).data() - a.data() == 2 * row);
    const auto tail = slice(a, {2, {row - 1000, row}});
    on_every_path([&] {
      fill(Exec(), slice(a, {{}, {row - 1000, row}}), 0);
      fill(Exec(), slice(a, {{0, 3, 2}, row - 2}), 1);
      CHECK(sum(Exec(), tail) == 1);
    });
    CHECK(sum(Exec(), a) == 2);
    const op::Greater<std::int8_t> positive{0};
    CHECK(to_host(findall(Exec(), a, positive)) == Indices{row - 2, 3 * row - 2});
    force_portable_kernels(true);
    const auto found = findall(Exec(), slice(a, {{}, {0, row - 1}}), positive);
    force_portable_kernels(false);
    CHECK(to_host(found) == Indices{row - 2, 3 * row - 4});
  }
}

}  // namespace gpukit::test
