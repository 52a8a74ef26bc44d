// Special functions from their integrals, which share nothing with Kokkos's series and recurrences.
#include "workloads/probe/special_functions.hpp"

#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <functional>
#include <numbers>

namespace gpukit::tables::special {
namespace {

using std::numbers::pi;

/// From 0 to `end`, by Gauss-Legendre rules on equal panels.
Complex integral(double end, int panels, const std::function<Complex(double)>& f) {
  using Rule = boost::math::quadrature::gauss<double, 30>;
  Complex sum = 0;
  for (int k = 0; k < panels; ++k)
    sum += Rule::integrate(f, end * k / panels, end * (k + 1) / panels);
  return sum;
}

/// Where exp(-x cosh t) has fallen by e^50.
double reach(double x) { return std::acosh(1 + 50 / x); }

}  // namespace

Complex erfcx(Complex z) {
  if (z.real() < 0) return 2.0 * std::exp(z * z) - erfcx(-z);
  return 2 / std::sqrt(pi) * integral(7, 3, [&](double t) { return std::exp(-t * (t + 2.0 * z)); });
}

Complex erf(Complex z) { return z.real() < 0 ? -erf(-z) : 1.0 - std::exp(-z * z) * erfcx(z); }

double expint1(double x) {
  return integral(std::log(1 + 50 / x), 3, [&](double t) { return std::exp(-x * std::exp(t)); })
      .real();
}

Complex bessel_j(int order, Complex z) {
  return integral(pi, 4, [&](double t) { return std::cos(z * std::sin(t) - order * t); }) / pi;
}

Complex bessel_i(int order, Complex z) {
  return integral(pi, 3,
                  [&](double t) { return std::exp(z * std::cos(t)) * std::cos(order * t); }) /
         pi;
}

/// Along a ray on which nothing oscillates, with t = u^2 against the root at its start.
Complex bessel_k(int order, Complex z) {
  const auto term = [&](double u) {
    const Complex root = std::sqrt(1.0 + u * u / (2.0 * z));
    return 2 * std::exp(-u * u) * (order == 0 ? 1.0 / root : 2 * u * u * root);
  };
  return std::exp(-z) / std::sqrt(2.0 * z) * integral(7, 6, term);
}

Complex bessel_y(int order, Complex z) {
  const auto wave = [&](double t) { return std::sin(z * std::sin(t) - order * t); };
  // With s = sinh t, turned so that z s is real.
  const Complex turn = std::conj(z) / std::abs(z);
  const auto tail = [&](double t) {
    const Complex s = turn * std::sinh(t);
    const Complex weight =
        order == 0 ? 2.0 / std::sqrt(1.0 + s * s) : 2.0 * s / std::sqrt(1.0 + s * s);
    return weight * std::exp(-z * s) * turn * std::cosh(t);
  };
  return (integral(pi, 4, wave) -
          integral(reach(std::abs(z)), std::abs(z.imag()) > z.real() ? 40 : 4, tail)) /
         pi;
}

Complex hankel(int kind, int order, Complex z) {
  return bessel_j(order, z) + Complex(0, kind == 1 ? 1 : -1) * bessel_y(order, z);
}

}  // namespace gpukit::tables::special
