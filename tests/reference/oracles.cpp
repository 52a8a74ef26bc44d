// The oracles accept naive loops, and refuse them once they are broken.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/folds.hpp"
#include "gpukit/reference/random.hpp"
#include "gpukit/reference/tally.hpp"
#include "held.hpp"

using namespace gpukit;
using namespace gpukit::reference;

namespace {

using Floats = std::vector<float>;
using Integers = std::vector<std::int64_t>;

Floats float_sum(const Floats& x) { return {std::accumulate(x.begin(), x.end(), 0.F)}; }

Integers integer_prefixes(Integers x, const Extents& shape, int dim) {
  const std::int64_t step = dense_strides(shape)[dim];
  for (std::int64_t i = 0; i < std::ssize(x); ++i) {
    if (i / step % shape[dim] > 0) x[i] += x[i - step];
  }
  return x;
}

}  // namespace

TEST_CASE("a limit in ULP admits that many steps and no more") {
  const auto mismatches_after = [](int steps) {
    const Formula same = within_ulp<float, 1>(3, [](auto x) { return x; });
    return judge<float>(elementwise(same, {Pattern::Spread::even, 1.25, 1.75}), {3000},
                        [&](Floats x) {
                          for (int i = 0; i < steps; ++i) x[2049] = std::nextafter(x[2049], 9.F);
                          return x;
                        });
  };
  CHECK(mismatches_after(3).mismatches == 0);
  CHECK(mismatches_after(3).max_error == 3);
  REQUIRE(mismatches_after(4).mismatches == 1);
  CHECK(mismatches_after(4).first_mismatch->index == 2049);
}

TEST_CASE("NaN and infinity match only themselves, however wide the tolerance") {
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> values{1, infinity, -infinity, std::nan("")};
  for (const double& got : values) {
    for (const double& expected : values) {
      Tally tally(DType::f64, {1e9, "ulp"});
      tally.compare(0, 0.5, 1., 1.);
      tally.compare(1, got, expected, infinity);
      CHECK(tally.found().mismatches == (&got == &expected ? 0 : 1));
    }
  }
}

TEST_CASE("an unwritten element is wrong even where NaN is expected") {
  Floats out(1);
  write_poison(storage_of(out), 0);
  const Formula not_a_number = exactly<float, 0>([] { return std::nan(""); });
  CHECK(check_elementwise(not_a_number, {{}, storage_of(out)}).mismatches == 1);
}

TEST_CASE("a running float total satisfies Kokkos's promise, and not the array library's") {
  Fold fold{DType::f32, {1 << 21}};
  CHECK(judge<float>(sum(fold), fold.shape, float_sum).mismatches == 0);
  fold.promise = Promise::array_library;
  CHECK(judge<float>(sum(fold), fold.shape, float_sum).mismatches == 1);
}

TEST_CASE("any one lost element shows in a sum, a mean and a product") {
  const Fold fold{DType::f32, {300}};
  for (std::int64_t lost = 0; lost < 300; lost += 13) {
    const auto short_sum = [&](Floats x) {
      x[lost] = 0;
      return float_sum(x);
    };
    const auto short_mean = [&](const Floats& x) { return Floats{short_sum(x)[0] / 300}; };
    const auto short_product = [&](Floats x) {
      x[lost] = 1;
      return Floats{std::accumulate(x.begin(), x.end(), 1.F, std::multiplies<>())};
    };
    CHECK(judge<float>(sum(fold), fold.shape, short_sum).mismatches == 1);
    CHECK(judge<float>(mean(fold), fold.shape, short_mean).mismatches == 1);
    CHECK(judge<float>(product(fold), fold.shape, short_product).mismatches == 1);
  }
}

TEST_CASE("scans along any dimension agree with a naive loop, however the work is shared out") {
  use_threads(3, {});
  for (const Extents& shape : {Extents{400001, 1, 1}, {2, 150001, 2}, {3, 130, 2051}, {7, 5, 3}}) {
    for (int dim = 0; dim < 3; ++dim) {
      const Expectation passes = prefix_sum({DType::i64, shape, dim}, {});
      const Validation found = judge<std::int64_t>(passes, shape, [&](const Integers& x) {
        Integers prefixes = integer_prefixes(x, shape, dim);
        ++prefixes.back();
        return prefixes;
      });
      CHECK(found.checked == element_count(shape));
      REQUIRE(found.mismatches == 1);
      CHECK(found.first_mismatch->index == found.checked - 1);
    }
  }
  use_threads(1, {});
}

TEST_CASE("Kokkos may give any tie and skip NaN, and the array library may not") {
  const auto last_least = [](const Floats& x) {
    std::int64_t best = 0;
    for (std::int64_t i = 0; i < std::ssize(x); ++i) best = x[i] <= x[best] ? i : best;
    return Integers{best};
  };
  for (const Values values : {Values::ties, Values::nan}) {
    const auto mismatches = [&](Promise promise) {
      const Fold fold{DType::f32, {1000}, {}, values, promise};
      return judge<float>(extreme_index(fold, Extreme::minimum), {1000}, last_least).mismatches;
    };
    CHECK(mismatches(Promise::kokkos) == 0);
    CHECK(mismatches(Promise::array_library) == 1);
  }
}

TEST_CASE("a minimum or a mean of nothing is unsupported") {
  CHECK_THROWS_AS(extreme_value({DType::f32, {0}}, Extreme::minimum), Unsupported);
  CHECK_THROWS_AS(mean({DType::f32, {5, 0}, 1}), Unsupported);
  CHECK_NOTHROW(mean({DType::f32, {5, 0}, 0}));
}

TEST_CASE("Philox gives its published answer for a zero counter and key") {
  CHECK(philox({}, {}) ==
        std::array<std::uint32_t, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
}

TEST_CASE("a sound generator passes the distribution test at every size") {
  std::mt19937_64 engine(1);
  std::normal_distribution<float> normal;
  for (std::size_t n = 0; n < 100000; n += 1 + n / 2) {
    Floats reals(n);
    Integers integers(n);
    std::generate(reals.begin(), reals.end(), [&] { return normal(engine); });
    std::generate(integers.begin(), integers.end(), std::ref(engine));
    const auto mismatches = [](auto& values, Distribution distribution) {
      return check_distribution(storage_of(values), distribution, Promise::kokkos).mismatches;
    };
    CHECK(mismatches(reals, Distribution::normal) == 0);
    CHECK(mismatches(integers, Distribution::uniform) == 0);
    if (n < 10000) continue;
    for (float& value : reals) value *= 1.1F;
    for (std::int64_t& value : integers) value &= ~1;
    CHECK(mismatches(reals, Distribution::normal) > 0);
    CHECK(mismatches(integers, Distribution::uniform) > 0);
  }
}
