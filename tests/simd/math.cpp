// Math functions against the C library's long double ones.
#include <cmath>
#include <numbers>

#include "support.hpp"

namespace gpukit::simd::testing {
namespace {

/// Special values, every binade, the edges of the vector forms, and the zeros of sin and log.
template <class T>
std::vector<T> hard_arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> centres{0,    1,     87,    89,     104,         706,           709.75,       745,
                         1e10, 39000, 88.72, nan<T>, infinity<T>, Limits::min(), Limits::max()};
  for (int k = 1; k < 13000; ++k) centres.push_back(k * std::numbers::pi_v<long double>);
  std::vector<T> arguments;
  for (const T centre : centres) {
    for (const T x : {centre, std::nextafter(centre, T{0}), std::nextafter(centre, infinity<T>)}) {
      arguments.insert(arguments.end(), {x, -x});
    }
  }
  for (uint64_t i = 0; i < 20000; ++i) {
    const uint64_t bits = scramble(i);
    T anything;
    std::memcpy(&anything, &bits, sizeof(T));
    const T fraction = static_cast<T>(bits >> 11) * 0x1p-53;
    arguments.insert(arguments.end(), {anything, 2 * fraction, 1500 * fraction - 750});
  }
  return arguments;
}

/// NaN, infinities and zeros must match in kind and sign.
template <class T>
long double error_in_ulp(T got, long double truth) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(truth);
  if (std::isnan(rounded)) return std::isnan(got) ? 0 : infinity<long double>;
  if (std::isnan(got) || std::signbit(got) != std::signbit(rounded)) return infinity<long double>;
  if (got == rounded) return 0;
  if (std::isinf(rounded) || truth == 0) return infinity<long double>;
  const int exponent = std::max(std::ilogb(truth), Limits::min_exponent - 1);
  return std::abs(got - truth) / std::ldexp(1.0L, exponent - Limits::digits + 1);
}

template <class T>
using Kernel = void (*)(T*, const T*, int64_t, Store);

template <class T>
void check_accuracy(Kernel<T> kernel, long double (*reference)(long double), double limit) {
  const std::vector<T> x = hard_arguments<T>();
  std::vector<long double> truth(x.size());
  std::transform(x.begin(), x.end(), truth.begin(), reference);
  on_every_target([&] {
    std::vector<T> out(x.size());
    kernel(out.data(), x.data(), std::ssize(x), Store::cached);
    long double worst = 0;
    T worst_argument = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const long double error = error_in_ulp(out[i], truth[i]);
      if (error > worst) worst_argument = x[i];
      worst = std::max(worst, error);
    }
    CAPTURE(worst_argument);
    CHECK(worst <= limit);
  });
}

}  // namespace

TEST_CASE_TEMPLATE("math functions keep their limits over the whole range", T, REAL_TYPES) {
  SUBCASE("sin") { check_accuracy<T>(sin<T>, sinl, 4); }
  SUBCASE("exp") { check_accuracy<T>(exp<T>, expl, 3); }
  SUBCASE("log") { check_accuracy<T>(log<T>, logl, 3); }
  // Rounding the long double root again can miss the correctly rounded one by a hair.
  SUBCASE("sqrt") { check_accuracy<T>(sqrt<T>, sqrtl, 0.501); }
}

TEST_CASE_TEMPLATE("a square root is the nearest value, even next to a tie", T, REAL_TYPES) {
  using Limits = std::numeric_limits<T>;
  // The roots of these lie next to a value, or next to the middle between two.
  std::vector<T> x;
  for (int exponent = Limits::min_exponent / 2 - 12; exponent < Limits::max_exponent / 2;
       ++exponent) {
    for (uint64_t i = 0; i < 24; ++i) {
      const T fraction = i < 4   ? 1 + i * Limits::epsilon()
                         : i < 8 ? 2 - (i - 3) * Limits::epsilon()
                                 : 1 + static_cast<T>(scramble(x.size()) >> 11) * T{0x1p-53};
      const T root = std::ldexp(fraction, exponent);
      for (const T square : {root * root, root * std::nextafter(root, infinity<T>)}) {
        x.insert(x.end(),
                 {std::nextafter(square, T{0}), square, std::nextafter(square, infinity<T>)});
      }
    }
  }
  on_every_target([&] {
    // Vectors may take turns at two methods.
    for (const int64_t skipped : {0, 8, 16, 32}) {
      const Buffer<T> out({std::ssize(x) - skipped, 0, Store::cached});
      sqrt(out.data(), x.data() + skipped, std::ssize(x) - skipped, Store::cached);
      CHECK(out.first_mismatch([&](int64_t i) { return std::sqrt(x[skipped + i]); }) == -1);
    }
  });
}

TEST_CASE_TEMPLATE("a result depends on neither position nor neighbours", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    if (at.n > 1000) return;
    const Buffer<T> x(at, 1);
    for (int64_t i = 0; i < at.n; ++i) x[i] = i % 37 == 5 ? T{1e10} : std::abs(x[i]) / 7;
    for (const Kernel<T> kernel : {sin<T>, exp<T>, log<T>, sqrt<T>}) {
      const Buffer<T> out(at);
      kernel(out.data(), x.data(), at.n, at.store);
      CHECK(out.first_mismatch([&](int64_t i) {
        T alone;
        kernel(&alone, &x[i], 1, Store::cached);
        return alone;
      }) == -1);
    }
  });
}

}  // namespace gpukit::simd::testing
