// The named sets of input values.
#include "gpukit/reference/values.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "gpukit/reference/expectation.hpp"

namespace gpukit::reference {
namespace {

using Spread = Pattern::Spread;
using Double = std::numeric_limits<double>;

Pattern special_values(DType dtype, int degree) {
  const DTypeTraits real = traits_of(is_floating(dtype) ? dtype : DType::f64);
  const int top = real.max_exponent;
  Pattern pattern = ordinary_values(dtype, degree);
  if (is_floating(dtype)) {
    pattern = {Spread::exponents, std::log2(smallest_of(dtype)), degree > 1 ? top / 2. - 2 : top};
  }
  std::vector<double> magnitudes = {0,
                                    1,
                                    1e10,
                                    std::numbers::pi,
                                    smallest_of(dtype),
                                    std::ldexp(1., real.min_exponent),
                                    Double::infinity(),
                                    Double::quiet_NaN()};
  if (degree <= 1) magnitudes.push_back(largest_of(real.lane));
  for (const double magnitude : magnitudes) {
    pattern.sprinkled.push_back(magnitude);
    pattern.sprinkled.push_back(-magnitude);
  }
  pattern.sprinkled_share = 0.3;
  return pattern;
}

}  // namespace

Pattern ordinary_values(DType dtype, int degree) {
  if (is_floating(dtype)) return {Spread::even, 0.001, 1};
  if (is_unsigned(dtype)) return {Spread::whole, 0, 64, 1};
  // Types narrower than `int` are promoted, so they wrap and do not overflow.
  if (degree == 0 || size_of(dtype) < 4) return {Spread::whole, 0, 64};
  return {Spread::whole, 0, (8. * size_of(dtype) - 2) / degree};
}

Pattern pattern_of(Values values, DType dtype, std::int64_t count, int degree) {
  Pattern ordinary = ordinary_values(dtype, degree);
  const bool integers_have_it = values == Values::ordinary || values == Values::ties ||
                                (values == Values::special && degree == 0);
  if (!is_floating(dtype) && !integers_have_it) {
    throw Unsupported("values=" + std::string(name_of(values)) + " needs a floating-point dtype");
  }
  const double lowest_exponent = std::log2(smallest_of(dtype));
  switch (values) {
    case Values::special:
      return special_values(dtype, degree);
    case Values::wide:
      return {Spread::exponents, -40, 40};
    case Values::tiny:
      return {Spread::exponents, lowest_exponent, lowest_exponent + 10, 0.5, 0.2, {0.0, -0.0}};
    case Values::nan:
      return with_two_planted(ordinary, count, Double::quiet_NaN());
    case Values::infinite:
      return with_two_planted(ordinary, count, Double::infinity());
    case Values::ties:
      return {Spread::whole, 0, 2};
    case Values::ordinary:
      break;
  }
  return ordinary;
}

Pattern with_two_planted(Pattern pattern, std::int64_t count, double value) {
  pattern.planted.push_back({count * 3 / 7, value});
  pattern.planted.push_back({count * 9 / 11, value});
  return pattern;
}

double epsilon_of(DType dtype) { return is_floating(dtype) ? ulp_of(1, dtype) : Double::epsilon(); }

double smallest_of(DType dtype) {
  return is_floating(dtype) ? ulp_of(0, dtype) : Double::denorm_min();
}

}  // namespace gpukit::reference
