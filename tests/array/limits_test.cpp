// Results at the limits of a type: integer division, totals whose parts overflow, and signed zeros.
#include <cmath>
#include <limits>

#include "support.hpp"

namespace gpukit::test {
namespace {

/// Shorter than a vector, longer than a run of them, and enough for several threads.
const Indices lengths = {4, 16, 100, 4096, 100000};

template <class T>
bool is_same_real(T got, T expected) {
  return got == expected && std::signbit(got) == std::signbit(expected);
}

template <class T>
bool are_all(const Vector<T>& values, T expected) {
  return std::all_of(values.begin(), values.end(), [&](T x) { return is_same_real(x, expected); });
}

/// The values as each line of a matrix: one row, a strided row, a few rows, and many columns.
template <class T>
void for_each_layout(const Vector<T>& values,
                     detail::FunctionRef<void(const Span<T>&, int dim)> check) {
  const Index n = std::ssize(values);
  CAPTURE(n);
  const auto line = from_host(Exec(), values);
  const auto lay_out = [&](Index lanes, const Indices& strides, int dim) {
    INFO(lanes, " lines along ", dim, " with strides ", strides[0], " and ", strides[1]);
    const Indices extents = dim == 0 ? Indices{n, lanes} : Indices{lanes, n};
    const auto memory = allocate<T>(Exec(), {2 * lanes * n});
    const Span<T> lines = wrap(Exec(), memory.data(), extents, strides);
    copy(Exec(), lines, wrap(Exec(), line.data(), extents, Indices{1 - dim, dim}));
    check(lines, lanes == 1 ? all_dims : dim);
  };
  lay_out(1, {n, 1}, 1);
  lay_out(1, {2 * n, 2}, 1);
  lay_out(2, {n, 1}, 1);
  if (n <= 4096) lay_out(9, {9, 1}, 0);
}

/// `reduce(lines, dim)` must give `expected` for every line, on every path.
template <class T, class Reduce>
void check_reduction(const Vector<T>& values, T expected, const Reduce& reduce) {
  CAPTURE(expected);
  on_every_path([&] {
    for_each_layout<T>(values, [&](const Span<T>& lines, int dim) {
      CHECK(are_all(to_host(reduce(lines, dim)), expected));
    });
  });
}

/// `run(out, lines, dim)` must give the prefixes of `combine` in order, apart and in place.
template <class Wide, class T, class Combine, class Scan>
void check_scan(const Vector<T>& values, const Combine& combine, const Scan& run) {
  Vector<Wide> wide(values.begin(), values.end());
  std::partial_sum(wide.begin(), wide.end(), wide.begin(), combine);
  const auto holds_prefixes = [&](const Span<T>& lines, int dim) {
    const Vector<T> last = to_host(Exec(), dim == 0 ? slice(lines, {{}, 8}) : slice(lines, {0}));
    return std::equal(last.begin(), last.end(), wide.begin(), [](const T& got, const Wide& exact) {
      if constexpr (std::is_floating_point_v<T>) {
        return is_same_real(got, static_cast<T>(exact));
      } else {
        return got == exact;
      }
    });
  };
  on_every_path([&] {
    for_each_layout<T>(values, [&](const Span<T>& lines, int dim) {
      const auto out = allocate<T>(Exec(), lines.shape());
      run(out.span(), lines, dim);
      CHECK(holds_prefixes(out.span(), dim));
      run(lines, lines, dim);
      CHECK(holds_prefixes(lines, dim));
    });
  });
}

constexpr auto sums = [](const auto& a, int dim) { return sum(Exec(), a, dim); };
constexpr auto means = [](const auto& a, int dim) { return mean(Exec(), a, dim); };
constexpr auto products = [](const auto& a, int dim) { return prod(Exec(), a, dim); };
constexpr auto running_sums = [](const auto& out, const auto& a, int dim) {
  cumsum(Exec(), out, a, {.dim = dim});
};
constexpr auto running_products = [](const auto& out, const auto& a, int dim) {
  cumprod(Exec(), out, a, {.dim = dim});
};

/// The largest power of two.
template <class T>
const T huge = std::ldexp(T{1}, std::numeric_limits<T>::max_exponent - 1);

template <class T>
Vector<T> repeating(Index n, const Vector<T>& period) {
  Vector<T> values(n);
  for (Index i = 0; i < n; ++i) values[i] = period[i % period.size()];
  return values;
}

}  // namespace

TEST_CASE("integer division never traps, in a formula") {
  constexpr int lowest = std::numeric_limits<int>::min();
  on_every_path([&] {
    const auto x = from_host(Exec(), {lowest, 8, 0, -7, 7});
    const auto y = from_host(Exec(), {-1, 0, 0, 2, -1});
    CHECK(to_host(evaluate(Exec(), x / y)) == Vector<int>{lowest, 0, 0, -3, -7});
  });
}

TEST_CASE_TEMPLATE("no integer operator traps or overflows", T, std::int8_t, std::uint16_t, int,
                   unsigned, std::int64_t, std::uint64_t) {
  using Limits = std::numeric_limits<T>;
  const volatile T opaque_zero = 0;
  const T zero = opaque_zero;
  const T one = zero + 1;
  CHECK(op::Divide{}(Limits::max(), zero) == 0);
  CHECK(op::Divide{}(Limits::max(), zero != 0) == 0);
  CHECK(op::Divide{}(Limits::max(), static_cast<T>(zero + Limits::max())) == 1);
  CHECK(static_cast<T>(op::Divide{}(Limits::min(), static_cast<T>(zero - one))) == Limits::min());
  CHECK(static_cast<T>(op::Negate{}(Limits::min())) == Limits::min());
  CHECK(static_cast<T>(op::Add{}(Limits::max(), one)) == Limits::min());
  CHECK(static_cast<T>(op::Subtract{}(Limits::min(), one)) == Limits::max());
  CHECK(static_cast<T>(op::Square{}(Limits::max())) == 1);
  CHECK(std::isinf(op::Divide{}(1.0, zero)));
}

TEST_CASE("the mean of 1e38 is 1e38, however many copies there are") {
  on_every_path([] {
    for (const Index n : lengths) {
      CHECK(mean(Exec(), full(Exec(), {n}, 1e38F)) == doctest::Approx(1e38F).epsilon(1e-7));
    }
  });
}

TEST_CASE_TEMPLATE("a sum, mean or dot is in range if its result is", T, float, double) {
  const T big = huge<T>;
  for (const Index n : lengths) {
    check_reduction(Vector<T>(n, big), big, means);
    check_reduction(Vector<T>(n, -big), T{-INFINITY}, sums);
    Vector<T> cancelling = repeating<T>(n, {big, -big});
    check_reduction(cancelling, T{0}, sums);
    check_reduction(cancelling, T{0}, [](const Span<T>& a, int dim) {
      return dot(Exec(), a, full<T>(Exec(), a.shape(), 1).span(), dim);
    });
    cancelling[n - 1] = -INFINITY;
    check_reduction(cancelling, T{-INFINITY}, sums);
  }
}

TEST_CASE("a float sum that loses small terms stays within its bound") {
  Vector<float> values(256, 0);
  values[0] = 1e8F;
  values[64] = 1;
  values[128] = -1e8F;
  constexpr double eps = std::numeric_limits<float>::epsilon();
  on_every_path([&] {
    const auto a = from_host(Exec(), values);
    CHECK(std::abs(sum(Exec(), a) - 1) <= 8 * eps * 2e8);
    CHECK(sum(Exec(), slice(a, {{255, -1, -1}})) == 1);

    // The worst case: every accumulator starts at 1, and then rounds away all that follows.
    for (const Index n : {256, 1024, 2048, 4096}) {
      Vector<float> worst(n, 0x1p-24F);
      for (Index i = 0; i < n; ++i) worst[i] = i % (n / 4) < n / 128 ? 1 : worst[i];
      const double exact = std::accumulate(worst.begin(), worst.end(), 0.0);
      CHECK(std::abs(sum(Exec(), from_host(Exec(), worst)) - exact) <= 20 * eps * exact);
    }
  });
}

TEST_CASE_TEMPLATE("a product is in range if its result is", T, float, double) {
  const T big = huge<T> / 2;
  for (const Index n : lengths) {
    for (const Index place : {Index{0}, n - 1}) {
      Vector<T> values(n, n > 4096 ? 2 : big);
      values[place] = 0;
      check_reduction(values, T{0}, products);
    }
    check_reduction(repeating<T>(n, {big, 1 / big}), T{1}, products);
    Vector<T> halves(n, 1 / big);
    std::fill_n(halves.begin() + n / 2, n / 2, big);
    halves[0] *= -3;
    check_reduction(halves, T{-3}, products);
    halves[n - 1] = INFINITY;
    check_reduction(halves, T{-INFINITY}, products);
  }
  check_reduction(Vector<T>(101, -big), T{-INFINITY}, products);
  check_reduction(Vector<T>(101, -1 / big), T{-0.0}, products);
  on_every_path([] { CHECK(std::isnan(prod(Exec(), from_host(Exec(), Vector<T>{0, INFINITY})))); });
}

TEST_CASE("complex totals are in range if their results are") {
  Vector<Complex> factors(100000, Complex(0, 2));
  factors[0] = 0;
  on_every_path([&] {
    CHECK(prod(Exec(), from_host(Exec(), factors)) == Complex(0, 0));
    const Complex lopsided(huge<double>, 0x1p-1060);
    CHECK(sum(Exec(), from_host(Exec(), repeating<Complex>(4097, {lopsided, -lopsided}))) ==
          lopsided);
  });
  check_scan<Complex>(factors, std::multiplies(), running_products);
}

TEST_CASE_TEMPLATE("a scan is in range if its prefixes are", T, float, double) {
  const T big = huge<T>;
  for (const Index n : lengths) {
    Vector<T> twos(n, n > 4096 ? 2 : big);
    twos[0] = 0;
    check_scan<double>(twos, std::multiplies(), running_products);
    check_scan<double>(repeating<T>(n, {2 / big, big / 2, big / 2, 2 / big}), std::multiplies(),
                       running_products);
    // CUDA's own kernel for doubles needs twice the room.
    if (!is_host_backend<Exec> && sizeof(T) == 8) continue;
    check_scan<double>(repeating<T>(n, {-big, big, big, -big}), std::plus(), running_sums);
    Vector<T> steps(n, 0);
    steps[0] = -big;
    steps[n / 2] = steps[n / 2 + 1] = big;
    check_scan<double>(steps, std::plus(), running_sums);
  }
}

TEST_CASE("a float cumsum comes back into range") {
  Vector<float> values(5000, 0);
  values[10] = values[11] = huge<float>;
  values[3000] = -huge<float>;
  check_scan<double>(values, std::plus(), running_sums);
}

TEST_CASE_TEMPLATE("scans keep the sign of a zero, and sums start from +0", T, float, double) {
  for (const Index n : lengths) {
    Vector<T> values(n, -0.0);
    check_scan<T>(values, std::plus(), running_sums);
    check_reduction(values, T{0}, sums);
    std::fill(values.begin() + 1, values.end(), 1);
    check_scan<T>(values, std::multiplies(), running_products);
    check_reduction(values, T{-0.0}, products);
  }
  on_every_path([] {
    const auto a = full(Exec(), {100}, T{-0.0});
    CHECK(are_all(to_host(cumsum(Exec(), a)), T{-0.0}));
    CHECK(are_all(to_host(cumsum(Exec(), a, {}, 0)), T{0}));
    CHECK(are_all(to_host(cumsum(Exec(), a, {.exclusive = true})), T{0}));
  });
}

TEST_CASE_TEMPLATE("-0 is below +0 for extremes, and ties with it for positions", T, float,
                   double) {
  const auto least = [](const Span<T>& a, int dim) { return minimum(Exec(), a, dim); };
  const auto greatest = [](const Span<T>& a, int dim) { return maximum(Exec(), a, dim); };
  for (const Index n : {3, 16, 100, 100000}) {
    for (const T zero : {T{0}, T{-0.0}}) {
      check_reduction(Vector<T>(n, zero), zero, least);
      check_reduction(Vector<T>(n, zero), zero, greatest);
      for (const Index place : {Index{0}, n - 1}) {
        Vector<T> values(n, zero);
        values[place] = -zero;
        check_reduction(values, T{-0.0}, least);
        check_reduction(values, T{0}, greatest);
        on_every_path([&] {
          CHECK(argmin(Exec(), from_host(Exec(), values)) == 0);
          CHECK(argmax(Exec(), from_host(Exec(), values)) == 0);
        });
      }
    }
  }
}

}  // namespace gpukit::test
