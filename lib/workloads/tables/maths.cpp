// check.maths: the mathematical functions of reals, against `std::` in `long double`.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include "workloads/tables/table.hpp"

// Arguments are drawn from `low` to `high`. Rows that are `exact` must give the rounded result.
// clang-format off
#define GPUKIT_ONE(ROW, f, since, low, high, accuracy) ROW(#f, since, low, high, accuracy, kokkos_math::f(a), std::f(a))
#define GPUKIT_TWO(ROW, f, since, low, high, accuracy) ROW(#f, since, low, high, accuracy, kokkos_math::f(a, b), std::f(a, b))
#define GPUKIT_MATHS(ROW) \
  GPUKIT_ONE(ROW, abs, 30500, -1e6, 1e6, exact) \
  GPUKIT_ONE(ROW, fabs, 0, -1e6, 1e6, exact) \
  GPUKIT_TWO(ROW, fmod, 0, -99, 99, exact) \
  GPUKIT_TWO(ROW, remainder, 0, -99, 99, exact) \
  GPUKIT_TWO(ROW, fmax, 0, -99, 99, exact) \
  GPUKIT_TWO(ROW, fmin, 0, -99, 99, exact) \
  GPUKIT_TWO(ROW, fdim, 0, -99, 99, near) \
  ROW("fma", 40000, 0, 99, near, Kokkos::fma(a, b, c), a * b + c) \
  GPUKIT_ONE(ROW, exp, 0, -80, 80, near) \
  GPUKIT_ONE(ROW, exp2, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, expm1, 0, -80, 80, near) \
  GPUKIT_ONE(ROW, log, 0, 0, 1e6, near) \
  GPUKIT_ONE(ROW, log10, 0, 0, 1e6, near) \
  GPUKIT_ONE(ROW, log2, 0, 0, 1e6, near) \
  GPUKIT_ONE(ROW, log1p, 0, -1, 99, near) \
  GPUKIT_TWO(ROW, pow, 0, 0, 6, near) \
  GPUKIT_ONE(ROW, sqrt, 0, 0, 1e6, near) \
  GPUKIT_ONE(ROW, cbrt, 0, -1e6, 1e6, near) \
  GPUKIT_TWO(ROW, hypot, 0, -1e6, 1e6, near) \
  ROW("hypot.three", 40000, -1e6, 1e6, finite, Kokkos::hypot(a, b, c), std::sqrt(a * a + b * b + c * c)) \
  ROW("rsqrt", 40100, 0.01, 1e6, finite, Kokkos::rsqrt(a), 1 / std::sqrt(a)) \
  GPUKIT_ONE(ROW, sin, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, cos, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, tan, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, asin, 0, -1, 1, near) \
  GPUKIT_ONE(ROW, acos, 0, -1, 1, near) \
  GPUKIT_ONE(ROW, atan, 0, -99, 99, near) \
  GPUKIT_TWO(ROW, atan2, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, sinh, 0, -80, 80, near) \
  GPUKIT_ONE(ROW, cosh, 0, -80, 80, near) \
  GPUKIT_ONE(ROW, tanh, 0, -20, 20, near) \
  GPUKIT_ONE(ROW, asinh, 0, -99, 99, near) \
  GPUKIT_ONE(ROW, acosh, 0, 1, 99, near) \
  GPUKIT_ONE(ROW, atanh, 0, -1, 1, near) \
  GPUKIT_ONE(ROW, erf, 0, -5, 5, near) \
  GPUKIT_ONE(ROW, erfc, 0, -5, 5, near) \
  GPUKIT_ONE(ROW, tgamma, 0, 0.1, 20, finite) \
  GPUKIT_ONE(ROW, lgamma, 0, 4, 99, finite) \
  GPUKIT_ONE(ROW, ceil, 0, -99, 99, exact) \
  GPUKIT_ONE(ROW, floor, 0, -99, 99, exact) \
  GPUKIT_ONE(ROW, trunc, 0, -99, 99, exact) \
  GPUKIT_ONE(ROW, round, 30700, -99, 99, exact) \
  GPUKIT_ONE(ROW, logb, 30700, -1e6, 1e6, exact) \
  GPUKIT_TWO(ROW, copysign, 30700, -99, 99, exact) \
  GPUKIT_ONE(ROW, signbit, 30700, -99, 99, exact) \
  GPUKIT_ONE(ROW, isfinite, 0, -99, 99, exact) \
  GPUKIT_ONE(ROW, isinf, 0, -99, 99, exact) \
  GPUKIT_ONE(ROW, isnan, 0, -99, 99, exact) \
  ROW("nextafter", 30700, 1, 99, exact, Kokkos::nextafter(a, b), is_float ? std::nextafter(float(a), float(b)) : std::nextafter(double(a), double(b))) \
  ROW("min", 30700, -99, 99, finite, Kokkos::min(a, b), std::min(a, b)) \
  ROW("max", 30700, -99, 99, finite, Kokkos::max(a, b), std::max(a, b)) \
  ROW("min.list", 30700, -99, 99, finite, Kokkos::min({a, b, c}), std::min({a, b, c})) \
  ROW("max.list", 30700, -99, 99, finite, Kokkos::max({a, b, c}), std::max({a, b, c})) \
  ROW("minmax.first", 30700, -99, 99, finite, Kokkos::minmax(a, b).first, std::min(a, b)) \
  ROW("minmax.second", 30700, -99, 99, finite, Kokkos::minmax(a, b).second, std::max(a, b)) \
  ROW("minmax.list.first", 30700, -99, 99, finite, Kokkos::minmax({a, b, c}).first, std::min({a, b, c})) \
  ROW("minmax.list.second", 30700, -99, 99, finite, Kokkos::minmax({a, b, c}).second, std::max({a, b, c})) \
  ROW("clamp", 30700, -99, 99, finite, Kokkos::clamp(a, b < c ? b : c, b < c ? c : b), std::clamp(a, std::min(b, c), std::max(b, c))) \
  GPUKIT_ONE(ROW, rint, 50200, -99, 99, exact) \
  GPUKIT_ONE(ROW, ilogb, 50200, 0.01, 1e6, finite) \
  GPUKIT_ONE(ROW, isnormal, 50200, -99, 99, exact) \
  GPUKIT_TWO(ROW, isless, 50200, -3, 3, exact) \
  GPUKIT_TWO(ROW, islessequal, 50200, -3, 3, exact) \
  GPUKIT_TWO(ROW, islessgreater, 50200, -3, 3, exact) \
  GPUKIT_TWO(ROW, isgreater, 50200, -3, 3, exact) \
  GPUKIT_TWO(ROW, isgreaterequal, 50200, -3, 3, exact) \
  GPUKIT_TWO(ROW, isunordered, 50200, -3, 3, exact) \
  ROW("ldexp", 50200, -30, 30, finite, Kokkos::ldexp(a, int(b)), std::ldexp(a, int(b))) \
  ROW("scalbn", 50200, -30, 30, finite, Kokkos::scalbn(a, int(b)), std::ldexp(a, int(b))) \
  ROW("modf", 50200, -99, 99, finite, Kokkos::modf(a, &b), a - std::trunc(a)) \
  ROW("rcp", 50200, 0.01, 1e6, finite, Kokkos::rcp(a), 1 / a) \
  ROW("abs.integer", 30500, -1e6, 1e6, finite, kokkos_math::abs(int(a)), std::abs(int(a))) \
  ROW("sqrt.integer", 0, 0, 1e6, finite, kokkos_math::sqrt(int(a)), std::sqrt(std::trunc(a))) \
  ROW("pow.integer", 0, 1, 6, finite, kokkos_math::pow(a, int(b)), std::pow(a, std::trunc(b)))
// clang-format on

namespace gpukit::tables {

/// `finite` is `near`, for what is not defined on infinities and NaN.
enum class Closeness { exact, near, finite };

struct MathsRow {
  const char* name;
  int since;
  double low, high;
  Closeness closeness;
};
#define GPUKIT_MATHS_ROW(name, since, low, high, closeness, ...) \
  {name, since, low, high, Closeness::closeness},
constexpr MathsRow maths_rows[] = {GPUKIT_MATHS(GPUKIT_MATHS_ROW)};

template <class T>
KOKKOS_FUNCTION T maths_by_kokkos(int row, T a, T b, [[maybe_unused]] T c) {
#define GPUKIT_MATHS_CALL(name, since, low, high, closeness, by_kokkos, by_std) \
  if (row-- == 0) {                                                             \
    GPUKIT_SINCE(since, return static_cast<T>(by_kokkos));                      \
  }
  GPUKIT_MATHS(GPUKIT_MATHS_CALL)
  return 0;
}

Number maths_by_std(int row, bool is_float, Number a, Number b, Number c) {
#define GPUKIT_MATHS_RESULT(name, since, low, high, closeness, by_kokkos, by_std) \
  if (row-- == 0) return by_std;
  GPUKIT_MATHS(GPUKIT_MATHS_RESULT)
  return 0;
}

Number draw_real(Probe& probe, const MathsRow& row) {
  const Number value = probe.real_between(row.low, row.high);
  const int kind = probe.between(0, 9);
  // A build with fast maths has given up these values.
#if !defined(__FAST_MATH__) && !__FINITE_MATH_ONLY__
  const Number infinity = std::numeric_limits<Number>::infinity();
  const Number specials[] = {
      infinity, -infinity, std::numeric_limits<Number>::quiet_NaN(), 0, -0.0L, row.low, row.high};
  if (kind == 0 && row.closeness != Closeness::finite) {
    const Number special = specials[probe.between(0, 6)];
    // The sign of a NaN is anyone's choice.
    if (!std::isnan(special) || std::string_view(row.name).find("sign") == std::string_view::npos)
      return special;
  }
#endif
  const Number odd_one = kind == 1 ? std::round(2 * value) / 2 : kind == 2 ? value / 4096 : value;
  return odd_one > row.low && odd_one < row.high && odd_one != 0 ? odd_one : value;
}

template <class Exec, class T>
void check_maths_on(Probe& probe, int which) {
  const MathsRow& row = maths_rows[which];
  const int n = probe.n;
  Numbers arguments(3 * n), expected(n);
  for (Number& argument : arguments) argument = static_cast<T>(draw_real(probe, row));
  probe.note("three arguments for each", arguments);
  const T* x = probe.put<T>(arguments);
  T* out = probe.put<T>(filled(n));
  launch<Exec>(
      n, KOKKOS_LAMBDA(int i) {
        out[i] = maths_by_kokkos(which, x[3 * i], x[3 * i + 1], x[3 * i + 2]);
      });
  for (int i = 0; i < n; ++i) {
    expected[i] = static_cast<T>(maths_by_std(which, sizeof(T) == 4, arguments[3 * i],
                                              arguments[3 * i + 1], arguments[3 * i + 2]));
  }
  // OpenCL's bound, the widest of any backend. A device may flush what is subnormal.
  const Slack near{16 * std::numeric_limits<T>::epsilon(), std::numeric_limits<T>::min()};
  probe.expect("out", probe.get(out), expected, row.closeness == Closeness::exact ? Slack{} : near);
}

template <class Exec>
void check_maths(Probe& probe, int which) {
  check_on_a_type(
      probe, which,
      {{"f32", true, check_maths_on<Exec, float>}, {"f64", true, check_maths_on<Exec, double>}});
}

#if KOKKOS_VERSION >= 40000
void check_constants(Probe& probe, int /*which*/) {
#define GPUKIT_CONSTANT(name) probe.expect(#name, Kokkos::numbers::name, std::numbers::name)
  GPUKIT_CONSTANT(e), GPUKIT_CONSTANT(log2e), GPUKIT_CONSTANT(log10e), GPUKIT_CONSTANT(pi);
  GPUKIT_CONSTANT(inv_pi), GPUKIT_CONSTANT(inv_sqrtpi), GPUKIT_CONSTANT(ln2), GPUKIT_CONSTANT(ln10);
  GPUKIT_CONSTANT(sqrt2), GPUKIT_CONSTANT(sqrt3), GPUKIT_CONSTANT(inv_sqrt3);
  GPUKIT_CONSTANT(egamma), GPUKIT_CONSTANT(phi);
}
#endif

template <class T>
void check_traits(Probe& probe, int /*which*/) {
#if KOKKOS_VERSION >= 50200
  namespace traits = Kokkos;
#else
  namespace traits = Kokkos::Experimental;
#endif
#define GPUKIT_TRAIT(name, by_std) \
  probe.expect(#name, traits::name<T>::value, std::numeric_limits<T>::by_std)
  GPUKIT_TRAIT(finite_min, lowest()), GPUKIT_TRAIT(finite_max, max());
  GPUKIT_TRAIT(digits, digits), GPUKIT_TRAIT(digits10, digits10), GPUKIT_TRAIT(radix, radix);
  if constexpr (std::is_floating_point_v<T>) {
    GPUKIT_TRAIT(epsilon, epsilon()), GPUKIT_TRAIT(norm_min, min()),
        GPUKIT_TRAIT(round_error, round_error());
    GPUKIT_TRAIT(max_digits10, max_digits10), GPUKIT_TRAIT(min_exponent, min_exponent);
    GPUKIT_TRAIT(max_exponent, max_exponent), GPUKIT_TRAIT(min_exponent10, min_exponent10);
    GPUKIT_TRAIT(max_exponent10, max_exponent10);
  }
}

struct Maths {
  template <class Exec>
  static Rows rows() {
    Rows rows;
    for (const MathsRow& row : maths_rows) add_row(rows, row.name, row.since, check_maths<Exec>);
    rows.insert(rows.end(), {{"constants", 40000, GPUKIT_SINCE(40000, check_constants)},
                             {"traits.i16", 30500, check_traits<short>},
                             {"traits.i32", 30500, check_traits<int>},
                             {"traits.u64", 30500, check_traits<std::uint64_t>},
                             {"traits.f32", 30500, check_traits<float>},
                             {"traits.f64", 30500, check_traits<double>}});
    return rows;
  }
};

const RegisterTable<Maths> maths("check.maths",
                                 "Mathematical functions, constants and numeric traits", 100);

}  // namespace gpukit::tables
