// Reductions, scans and findall.
#include <cmath>
#include <utility>

#include "support.hpp"

namespace gpukit::simd::testing {
namespace {

/// Factors whose running product stays exact, and never reaches zero.
template <class T>
void make_factors(const Buffer<T>& x, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    if constexpr (is_real<T>) {
      x[i] = std::copysign(i % 3 == 0 ? 4 : 0.5, x[i]);
    } else {
      x[i] |= 1;
    }
  }
}

/// Scans with both kinds of prefix, and compares with `combine` applied in order.
template <class T, class Kernel, class Combine>
void check_scan(const Placement& at, const Buffer<T>& x, Kernel kernel, Combine combine) {
  for (const Prefix prefix : {Prefix::inclusive, Prefix::exclusive}) {
    const Buffer<Scanned<T>> out(at);
    const Wide<T> carry = kernel(out.data(), x.data(), at.n, 3, prefix, at.store);
    Exact<T> running = 3;
    CHECK(out.first_mismatch([&](int64_t i) {
      const Exact<T> before = std::exchange(running, combine(running, exact(x[i])));
      return static_cast<Scanned<T>>(prefix == Prefix::inclusive ? running : before);
    }) == -1);
    CHECK(exact(carry) == running);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("sum, cumsum and count match a plain loop", T, SUMMABLE_TYPES) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    Exact<T> total = 0;
    int64_t above = 0;
    for (int64_t i = 0; i < at.n; ++i) {
      total += exact(x[i]);
      above += x[i] > 9;
    }
    CHECK(exact(sum(x.data(), at.n)) == total);
    CHECK(count_greater<T>(x.data(), at.n, 9) == above);
    check_scan(at, x, cumsum<T>, std::plus());
  });
}

TEST_CASE_TEMPLATE("dot, prod and cumprod match a plain loop", T, ARITHMETIC_TYPES) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    const Buffer<T> y({at.n, 2, at.store}, 2);
    make_factors(x, at.n);
    Exact<T> inner = 0;
    Exact<T> product = 1;
    for (int64_t i = 0; i < at.n; ++i) {
      inner += exact(x[i]) * exact(y[i]);
      product *= exact(x[i]);
    }
    CHECK(exact(dot(x.data(), y.data(), at.n)) == inner);
    CHECK(exact(prod(x.data(), at.n)) == product);
    check_scan(at, x, cumprod<T>, std::multiplies());
  });
}

TEST_CASE_TEMPLATE("short rows are scanned apart, in place too", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n > 1000) return;
    for (const int64_t length : {1, 2, 3, 7, 8, 15}) {
      for (const Prefix prefix : {Prefix::inclusive, Prefix::exclusive}) {
        const Placement matrix{at.n * length, at.offset, at.store};
        const Buffer<T> x(matrix, 1);
        const Buffer<T> out(matrix, 1);
        const T* in = length % 2 == 0 ? out.data() : x.data();
        cumsum_rows<T>(out.data(), in, at.n, length, 5, prefix, at.store);
        T sum = 0;
        CHECK(out.first_mismatch([&](int64_t i) {
          const T before = i % length == 0 ? 5 : sum;
          sum = before + x[i];
          return prefix == Prefix::inclusive ? sum : before;
        }) == -1);
      }
    }
  });
}

TEST_CASE_TEMPLATE("neighbours that overflow together do not spoil a short row", T, REAL_TYPES) {
  constexpr T big = std::numeric_limits<T>::max();
  static constexpr std::array<T, 5> row{-big, big, big, -big, big};
  static constexpr std::array<T, 5> prefixes{-big, 0, big, 0, big};
  on_every_placement([](const Placement& at) {
    const Buffer<T> x({at.n * 5, at.offset, at.store});
    for (int64_t i = 0; i < at.n * 5; ++i) x[i] = row.at(i % 5);
    cumsum_rows<T>(x.data(), x.data(), at.n, 5, 0, Prefix::inclusive, at.store);
    CHECK(x.first_mismatch([](int64_t i) { return prefixes.at(i % 5); }) == -1);
  });
}

TEST_CASE("a float cumprod that overflows is infinite") {
  const std::vector<float> x(100, 0x1p8F);
  std::vector<float> out(x.size());
  on_every_target([&] {
    cumprod(out.data(), x.data(), 100, 1, Prefix::inclusive, Store::cached);
    CHECK(out[14] == 0x1p120F);
    CHECK(std::count(out.begin(), out.end(), INFINITY) == 85);
  });
}

TEST_CASE("narrow accumulators never overflow") {
  const std::vector<int16_t> x(1 << 22, -32768);
  on_every_target([&] { CHECK(sum(x.data(), 1 << 22) == -(int64_t{1} << 37)); });
}

TEST_CASE_TEMPLATE("the error of a long sum stays near the type's precision", T, REAL_TYPES) {
  constexpr int64_t n = 1 << 22;
  const std::vector<T> x(n, static_cast<T>(0.1));
  const double total = static_cast<double>(x[0]) * n;
  const double tolerance = 8 * std::numeric_limits<T>::epsilon() * total;
  on_every_target([&] {
    CHECK(std::abs(sum(x.data(), n) - total) <= tolerance);
    CHECK(std::abs(dot(x.data(), x.data(), n) - total * x[0]) <= tolerance * x[0]);
  });
}

TEST_CASE("a float cumsum keeps counting past 2^24, in place too") {
  on_every_placement([](const Placement& at) {
    const Buffer<float> x(at);
    std::fill_n(x.data(), at.n, 1);
    constexpr int64_t start = 1 << 25;
    CHECK(cumsum(x.data(), x.data(), at.n, start, Prefix::inclusive, at.store) == start + at.n);
    int64_t astray = 0;
    for (int64_t i = 0; i < at.n; ++i) astray += std::abs(double{x[i]} - (start + i + 1)) > 4;
    CHECK(astray == 0);
  });
}

TEST_CASE("a product does not overflow where the product in order does not") {
  std::vector<double> x(5000, 0x1p40);
  for (std::size_t i = 1; i < x.size(); i += 2) x[i] = 0x1p-40;
  on_every_target([&] { CHECK(prod(x.data(), 5000) == 1); });
  std::vector<float> zero_first(5000, 1e30F);
  zero_first[0] = 0;
  on_every_target([&] {
    CHECK(prod(zero_first.data(), 5000) == 0);
    std::vector<float> out(5000);
    cumprod(out.data(), zero_first.data(), 5000, 1, Prefix::inclusive, Store::cached);
    CHECK(std::count(out.begin(), out.end(), 0) == 5000);
  });
}

TEST_CASE("float lanes that overflow do not spoil a sum or a dot") {
  on_every_placement([](const Placement& at) {
    const Buffer<float> x(at);
    std::fill_n(x.data(), at.n, 0x1p127F);
    CHECK(sum(x.data(), at.n) == 0x1p127 * at.n);
    CHECK(dot(x.data(), x.data(), at.n) == 0x1p254 * at.n);
  });
}

TEST_CASE_TEMPLATE("neighbours that overflow together do not spoil a scan", T, REAL_TYPES) {
  const T big = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent - 1);
  const auto check = [](const Placement& at, auto kernel, double start,
                        const std::vector<T>& period, const std::vector<T>& prefixes) {
    const Buffer<T> x(at);
    for (int64_t i = 0; i < at.n; ++i) x[i] = period[i % 4];
    kernel(x.data(), x.data(), at.n, start, Prefix::inclusive, at.store);
    CHECK(x.first_mismatch([&](int64_t i) { return prefixes[i % 4]; }) == -1);
  };
  on_every_placement([&](const Placement& at) {
    check(at, cumsum<T>, 0, {-big, big, big, -big}, {-big, 0, big, 0});
    check(at, cumprod<T>, 1, {big, 1 / big, 1 / big, big}, {big, 1, 1 / big, 1});
  });
}

TEST_CASE_TEMPLATE("zeros keep their sign in scans, and -0 is the lesser", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n < 2) return;
    const Buffer<T> x(at);
    std::fill_n(x.data(), at.n, -0.0);
    CHECK(std::signbit(cumsum(x.data(), x.data(), at.n, -0.0, Prefix::inclusive, at.store)));
    CHECK(std::all_of(x.data(), x.data() + at.n, [](T zero) { return std::signbit(zero); }));
    for (const T zero : {T{0}, T{-0.0}}) {
      for (const int64_t place : {int64_t{0}, at.n / 2, at.n - 1}) {
        std::fill_n(x.data(), at.n, zero);
        CHECK(std::signbit(minimum(x.data(), at.n)) == std::signbit(zero));
        CHECK(std::signbit(maximum(x.data(), at.n)) == std::signbit(zero));
        x[place] = -zero;
        CHECK(std::signbit(minimum(x.data(), at.n)));
        CHECK_FALSE(std::signbit(maximum(x.data(), at.n)));
      }
    }
  });
}

TEST_CASE_TEMPLATE("an infinity affects only the prefixes that hold it", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    if (at.n > 0) x[at.n / 3] = infinity<T>;
    check_scan(at, x, cumsum<T>, std::plus());
  });
}

TEST_CASE_TEMPLATE("extremes are found first, last and in between", T, ARITHMETIC_TYPES) {
  using Limits = std::numeric_limits<T>;
  on_every_placement([](const Placement& at) {
    if (at.n == 0) return;
    const Buffer<T> x(at, 1);
    const auto check_all = [&] {
      const T* least = std::min_element(x.data(), x.data() + at.n);
      const T* greatest = std::max_element(x.data(), x.data() + at.n);
      CHECK(minimum(x.data(), at.n) == *least);
      CHECK(maximum(x.data(), at.n) == *greatest);
      CHECK(argmin(x.data(), at.n) == least - x.data());
      CHECK(argmax(x.data(), at.n) == greatest - x.data());
    };
    check_all();
    for (const int64_t place :
         {at.n - 1, at.n / 2, int64_t{0}}) {  // Each ties with the one before.
      x[place] = is_real<T> ? -Limits::infinity() : Limits::lowest();
      x[place * 7 / 8] = is_real<T> ? Limits::infinity() : Limits::max();
      check_all();
    }
  });
}

TEST_CASE_TEMPLATE("the first NaN is the extreme", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n == 0) return;
    const Buffer<T> x(at, 1);
    for (const int64_t place : {at.n - 1, at.n * 7 / 8, at.n / 3, int64_t{0}}) {
      x[place] = nan<T>;
      CHECK(std::isnan(minimum(x.data(), at.n)));
      CHECK(std::isnan(maximum(x.data(), at.n)));
      CHECK(argmin(x.data(), at.n) == place);
      CHECK(argmax(x.data(), at.n) == place);
    }
    std::fill_n(x.data(), at.n, nan<T>);
    CHECK(count_greater<T>(x.data(), at.n, 0) == 0);
  });
}

TEST_CASE_TEMPLATE("marking and listing give the selected indices", T, SUMMABLE_TYPES) {
  using Limits = std::numeric_limits<T>;
  constexpr int64_t first = int64_t{1} << 33;
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    for (const T threshold : {Limits::lowest(), T{25}, Limits::max()}) {
      std::vector<int64_t> expected;
      for (int64_t i = 0; i < at.n; ++i) {
        if (x[i] > threshold) expected.push_back(first + i);
      }
      const auto count = static_cast<int64_t>(expected.size());
      const Buffer<uint64_t> marks({mark_words(at.n), 0, at.store});
      REQUIRE(mark_greater(marks.data(), x.data(), at.n, threshold) == count);
      const Buffer<int64_t> out({count, at.offset, at.store});
      CHECK(list_marked(out.data(), marks.data(), at.n, first, at.store) == count);
      CHECK(out.first_mismatch([&](int64_t i) { return expected[i]; }) == -1);
    }
  });
}

TEST_CASE("marks past the end are not listed") {
  const uint64_t marks = ~uint64_t{0};
  on_every_target([&] {
    const Buffer<int64_t> out({11, 0, Store::cached});
    CHECK(list_marked(out.data(), &marks, 11, 0, Store::cached) == 11);
  });
}

}  // namespace gpukit::simd::testing
