// Reads and writes single lanes of any dtype.
#include "gpukit/reference/scalars.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "gpukit/core/error.hpp"

namespace gpukit::reference {
namespace {

// The 16-bit reals are converted by arithmetic, where the kernels' own types shift bits.

constexpr int short_sign = 0x8000;

int fraction_count(const DTypeTraits& traits) { return 1 << (traits.digits - 1); }
int short_infinity(const DTypeTraits& traits) { return short_sign - fraction_count(traits); }

double from_short(int bits, const DTypeTraits& traits) {
  const int magnitude = bits % short_sign;
  const int binade = std::max(magnitude / fraction_count(traits) - 1, 0);
  double value = std::ldexp(magnitude - binade * fraction_count(traits),
                            traits.min_exponent + binade - (traits.digits - 1));
  if (magnitude == short_infinity(traits)) value = std::numeric_limits<double>::infinity();
  if (magnitude > short_infinity(traits)) value = std::numeric_limits<double>::quiet_NaN();
  return bits < short_sign ? value : -value;
}

std::uint16_t to_short(double value, const DTypeTraits& traits) {
  const int sign = std::signbit(value) ? short_sign : 0;
  if (std::isnan(value)) return sign + short_infinity(traits) + fraction_count(traits) / 2;
  const double size = std::min(std::abs(value), std::ldexp(1., traits.max_exponent));
  const int exponent = std::clamp(std::ilogb(size), traits.min_exponent, traits.max_exponent - 1);
  const auto steps = static_cast<int>(std::nearbyint(size / ulp_of(size, traits.lane)));
  return sign + (exponent - traits.min_exponent) * fraction_count(traits) + steps;
}

}  // namespace

void refuse_without_host_type(DType dtype) {
  throw Error("expect() cannot check " + std::string(name_of(dtype)) + "; use reference()");
}

double load_lane(const void* lane, DType dtype) {
  const auto load = [lane](auto value) {
    std::memcpy(&value, lane, sizeof value);
    return value;
  };
  if (!has_host_type(dtype)) return from_short(load(std::uint16_t{}), traits_of(dtype));
  return visit_lane(dtype, [&](auto zero) { return static_cast<double>(load(zero)); });
}

void store_lane(void* lane, DType dtype, double value) {
  const auto store = [lane](auto narrowed) { std::memcpy(lane, &narrowed, sizeof narrowed); };
  if (!has_host_type(dtype)) return store(to_short(value, traits_of(dtype)));
  visit_lane(dtype, [&](auto zero) { store(static_cast<decltype(zero)>(value)); });
}

double ulp_of(double value, DType dtype) {
  const DTypeTraits traits = traits_of(dtype);
  const int exponent = std::clamp(std::ilogb(value), traits.min_exponent, traits.max_exponent - 1);
  return std::ldexp(1., exponent - (traits.digits - 1));
}

double largest_of(DType dtype) {
  return std::ldexp(2 - ulp_of(1, dtype), traits_of(dtype).max_exponent - 1);
}

}  // namespace gpukit::reference
