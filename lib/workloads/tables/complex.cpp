// check.complex: complex numbers against `std::complex`, and the special functions.
#include <cmath>
#include <complex>
#include <string_view>

#include "workloads/probe/special_functions.hpp"
#include "workloads/tables/table.hpp"

// `a` and `b` are complex and `r` is real. The real part of `a` is drawn from `low` to `high`, and
// its imaginary part is up to `height` from the axis.
// clang-format off
#define GPUKIT_SAME(ROW, name, ...) ROW(name, 0, -3, 3, 3, (__VA_ARGS__), (__VA_ARGS__))
#define GPUKIT_OF_A(ROW, f, since) ROW(#f, since, -3, 3, 3, Kokkos::f(a), std::f(a))
#define GPUKIT_SPECIAL(ROW, f, low, high, height, ...) ROW(#f, 30500, low, high, height, Kokkos::Experimental::f(a), __VA_ARGS__)
#define GPUKIT_BESSEL(ROW, f, low, high, height, ...) ROW(#f, 30500, low, high, height, (Kokkos::Experimental::f<Complex, double, int>(a)), __VA_ARGS__)
#define GPUKIT_COMPLEX(ROW) \
  GPUKIT_SAME(ROW, "add", a + b) \
  GPUKIT_SAME(ROW, "add.real", (a + r) * (r + b)) \
  GPUKIT_SAME(ROW, "add.assign", a += b, a += r) \
  GPUKIT_SAME(ROW, "subtract", a - b) \
  GPUKIT_SAME(ROW, "subtract.real", (a - r) * (r - b)) \
  GPUKIT_SAME(ROW, "subtract.assign", a -= b, a -= r) \
  GPUKIT_SAME(ROW, "multiply", a * b) \
  GPUKIT_SAME(ROW, "multiply.real", a * r + r * b) \
  GPUKIT_SAME(ROW, "multiply.assign", a *= b, a *= r) \
  GPUKIT_SAME(ROW, "divide", a / b) \
  GPUKIT_SAME(ROW, "divide.real", a / r + r / b) \
  GPUKIT_SAME(ROW, "divide.assign", a /= b, a /= r) \
  GPUKIT_SAME(ROW, "negate", -a + (+b)) \
  GPUKIT_SAME(ROW, "divide.large", (a * 1e200) / (b * 1e200)) \
  GPUKIT_SAME(ROW, "divide.large.assign", a *= 1e200, a /= b * 1e200) \
  GPUKIT_SAME(ROW, "assign", b = r, a + b) \
  GPUKIT_SAME(ROW, "compare", b.real(a.real()), r * ((a == b) + 2 * (a != b) + 4 * (a == a.real()) + 8 * (a.real() != a) + 16 * (+a == a))) \
  GPUKIT_OF_A(ROW, real, 0) \
  GPUKIT_OF_A(ROW, imag, 0) \
  GPUKIT_OF_A(ROW, abs, 0) \
  GPUKIT_OF_A(ROW, norm, 50200) \
  GPUKIT_OF_A(ROW, conj, 0) \
  GPUKIT_OF_A(ROW, sqrt, 0) \
  GPUKIT_OF_A(ROW, exp, 0) \
  GPUKIT_OF_A(ROW, log, 0) \
  GPUKIT_OF_A(ROW, log10, 30700) \
  GPUKIT_OF_A(ROW, sin, 0) \
  GPUKIT_OF_A(ROW, cos, 0) \
  GPUKIT_OF_A(ROW, tan, 0) \
  GPUKIT_OF_A(ROW, sinh, 0) \
  GPUKIT_OF_A(ROW, cosh, 0) \
  GPUKIT_OF_A(ROW, tanh, 0) \
  GPUKIT_OF_A(ROW, asin, 0) \
  GPUKIT_OF_A(ROW, acos, 0) \
  GPUKIT_OF_A(ROW, atan, 0) \
  GPUKIT_OF_A(ROW, asinh, 0) \
  GPUKIT_OF_A(ROW, acosh, 0) \
  GPUKIT_OF_A(ROW, atanh, 0) \
  ROW("polar", 0, 0, 9, 9, Kokkos::polar(a.real(), r), std::polar(a.real(), r)) \
  ROW("pow", 0, -3, 3, 3, Kokkos::pow(a, b), std::pow(a, b)) \
  ROW("pow.real_exponent", 0, -3, 3, 3, Kokkos::pow(a, r), std::pow(a, r)) \
  ROW("pow.real_base", 0, 0, 9, 0, Kokkos::pow(a.real(), b), std::pow(a.real(), b)) \
  ROW("expint1", 30500, 0, 40, 0, Kokkos::Experimental::expint1(a.real()), special::expint1(a.real())) \
  ROW("erfcx.real", 30500, -3, 20, 0, Kokkos::Experimental::erfcx(a.real()), std::exp(a * a) * std::erfc(a.real())) \
  GPUKIT_SPECIAL(ROW, erf, -7, 7, 3, special::erf(a)) \
  GPUKIT_SPECIAL(ROW, erfcx, -3, 7, 3, special::erfcx(a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_j0, -40, 40, 3, special::bessel_j(0, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_j1, -40, 40, 3, special::bessel_j(1, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_y0, 0, 40, 3, special::bessel_y(0, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_y1, 0, 40, 3, special::bessel_y(1, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_i0, -40, 40, 3, special::bessel_i(0, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_i1, -40, 40, 3, special::bessel_i(1, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_k0, 0, 40, 3, special::bessel_k(0, a)) \
  GPUKIT_BESSEL(ROW, cyl_bessel_k1, 0, 40, 3, special::bessel_k(1, a)) \
  GPUKIT_SPECIAL(ROW, cyl_bessel_h10, 0, 40, 3, special::hankel(1, 0, a)) \
  GPUKIT_SPECIAL(ROW, cyl_bessel_h11, 0, 40, 3, special::hankel(1, 1, a)) \
  GPUKIT_SPECIAL(ROW, cyl_bessel_h20, 0, 40, 3, special::hankel(2, 0, a)) \
  GPUKIT_SPECIAL(ROW, cyl_bessel_h21, 0, 40, 3, special::hankel(2, 1, a))
// clang-format on

namespace gpukit::tables {

struct ComplexRow {
  const char* name;
  int since;
  double low, high, height;
};
#define GPUKIT_COMPLEX_ROW(name, since, low, high, height, ...) {name, since, low, high, height},
constexpr ComplexRow complex_rows[] = {GPUKIT_COMPLEX(GPUKIT_COMPLEX_ROW)};

template <class Complex>
KOKKOS_FUNCTION Complex complex_by_kokkos(int row, Complex a, Complex b, double r) {
#define GPUKIT_COMPLEX_CALL(name, since, low, high, height, by_kokkos, by_std) \
  if (row-- == 0) {                                                            \
    GPUKIT_SINCE(since, return (by_kokkos));                                   \
  }
  GPUKIT_COMPLEX(GPUKIT_COMPLEX_CALL)
  return 0;
}

special::Complex complex_by_std(int row, special::Complex a, special::Complex b, double r) {
#define GPUKIT_COMPLEX_RESULT(name, since, low, high, height, by_kokkos, by_std) \
  if (row-- == 0) return by_std;
  GPUKIT_COMPLEX(GPUKIT_COMPLEX_RESULT)
  return 0;
}

/// Whether a row has no cut on the imaginary axis, or else on the positive reals.
bool takes_axis(const ComplexRow& row, bool is_imaginary) {
  const std::string_view name = row.name;
  if (is_imaginary) return row.low < 0 && row.height > 0 && name != "atan" && name != "asinh";
  return name != "asin" && name != "acos" && name != "acosh" && name != "atanh";
}

template <class Exec>
void check_complex(Probe& probe, int which) {
  const ComplexRow& row = complex_rows[which];
  // Away from the axes, where the cuts and the poles are.
  const auto part = [&](double low, double high) -> Number {
    const auto value =
        static_cast<double>(probe.real_between(low, high)) / (probe.between(0, 3) == 0 ? 8 : 1);
    return value + (value < 0 ? -0.125 : 0.125);
  };
  const int n = probe.n;
  Numbers arguments;
  for (int i = 0; i < n; ++i) {
    const bool is_real = row.height == 0 || (row.high > 9 && probe.between(0, 2) == 0);
    Number real = part(row.low, row.high), imaginary = is_real ? 0 : part(-row.height, row.height);
    // Implementations have branches of their own for the axes.
    const int axis = is_real ? -1 : probe.between(0, 7);
    if (axis == 0 && takes_axis(row, true)) real = 0;
    if (axis == 1 && takes_axis(row, false)) real = std::abs(real), imaginary = 0;
    arguments.insert(arguments.end(), {real, imaginary, part(-3, 3), part(-3, 3), part(-3, 3)});
  }
  probe.note("a, b and r for each", arguments);
  const double* x = probe.put<double>(arguments);
  double* out = probe.put<double>(filled(2 * n));
  launch<Exec>(
      n, KOKKOS_LAMBDA(int i) {
        const double* own = x + 5 * i;
        const auto result = complex_by_kokkos<Kokkos::complex<double>>(which, {own[0], own[1]},
                                                                       {own[2], own[3]}, own[4]);
        out[2 * i] = result.real(), out[2 * i + 1] = result.imag();
      });

  const Numbers got = probe.get(out);
  probe.expect("the count", got.size(), 2 * n);
  for (int i = 0; i < n && probe.found().mismatches == 0; ++i) {
    const std::vector<double> own(&arguments[5 * i], &arguments[5 * i] + 5);
    const special::Complex expected =
        complex_by_std(which, {own[0], own[1]}, {own[2], own[3]}, own[4]);
    // Kokkos states no accuracy, and its special functions have 8 digits where they change method.
    // An error is held against the modulus, or against 1 near a zero.
    const bool decays = row.low == 0 && row.high > 9 &&
                        std::string_view(row.name).find("_y") == std::string_view::npos;
    const Number scale = std::abs(expected) + (decays ? 0 : 1);
    probe.expect("out", slice(got, 2 * i, 2 * i + 2), {expected.real(), expected.imag()},
                 {0, (row.since == 30500 ? 1e-7L : 1e-11L) * scale});
    if (probe.found().mismatches > 0)
      probe.note("the wrong one's", slice(arguments, 5 * i, 5 * i + 5));
  }
}

struct Complexes {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const ComplexRow& row : complex_rows)
      add_row(rows, row.name, row.since, check_complex<Exec>);
    return rows;
  }
};

const RegisterTable<Complexes> complexes("check.complex",
                                         "Complex numbers and the special functions", 20);

}  // namespace gpukit::tables
