// Special functions from their integrals, which share nothing with Kokkos's series and recurrences.
#include "workloads/probe/special_functions.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace gpukit::tables::special {
namespace {

using std::numbers::pi;

struct Node {
  double place;
  double weight;
};

/// Gauss-Legendre's, from 0 to 1. The places are roots of a Legendre polynomial, by Newton's
/// method.
std::array<Node, 30> gauss_nodes() {
  std::array<Node, 30> nodes{};
  constexpr int n = nodes.size();
  for (int k = 0; k < n; ++k) {
    double x = std::cos(pi * (k + 0.75) / (n + 0.5)), slope = 0;
    for (int step = 0; step < 6; ++step) {
      double value = 1, before = 0;
      for (int j = 1; j <= n; ++j)
        before = std::exchange(value, ((2 * j - 1) * x * value - (j - 1) * before) / j);
      slope = n * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes[k] = {(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
  }
  return nodes;
}

/// From 0 to `end`, on equal panels.
template <class Function>
Complex integral(double end, int panels, const Function& f) {
  static const auto nodes = gauss_nodes();
  Complex sum = 0;
  for (int k = 0; k < panels; ++k) {
    for (const Node& node : nodes) sum += node.weight * f((k + node.place) * end / panels);
  }
  return sum * (end / panels);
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
