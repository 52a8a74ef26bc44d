// Measured figures, spelt for people.
#include "driver/report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>

#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// The value in the first unit that needs no more than three digits before the point.
std::string in_units(double value, double step, std::initializer_list<const char*> units,
                     bool whole_if_exact) {
  const auto* unit = units.begin();
  for (; value >= step - 0.5 && unit + 1 != units.end(); ++unit) value /= step;
  if (whole_if_exact && value == std::floor(value)) return fmt::format("{:.0f} {}", value, *unit);
  return three_digits(value) + " " + *unit;
}

}  // namespace

std::string three_digits(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{:.0f}", value);
  if (std::abs(value) >= 1e7 || std::abs(value) < 1e-7) return fmt::format("{:.2e}", value);
  // The factor moves 9.996, which rounds to 10.0, into the decade that it is printed in.
  const double decade = std::floor(std::log10(std::abs(value) / 0.9995));
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(2 - decade, 0.0, 9.0)));
}

std::string duration_text(double seconds) {
  return in_units(seconds * 1e9, 1000, {"ns", "us", "ms", "s"}, false);
}

std::string size_text(double bytes) {
  return in_units(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB"}, true);
}

std::string bandwidth_text(double bytes_per_second) {
  return three_digits(bytes_per_second / 1e9) + " GB/s";
}

std::string flop_rate_text(double flops_per_second) {
  return three_digits(flops_per_second / 1e9) + " GFLOP/s";
}

std::string percent_text(double fraction) {
  const double percent = 100 * fraction;
  if (percent >= 1e5) return ">99999%";
  return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

std::string change_text(double ratio) {
  const double percent = 100 * (ratio - 1);
  if (std::abs(percent) < 0.05) return "0.0%";
  if (percent >= 1e5) return ">1000x";
  return fmt::format("{:+.{}f}%", percent, percent < 99.95 ? 1 : 0);
}

std::string short_shape_text(const std::vector<std::int64_t>& shape) {
  std::string text;
  for (const std::int64_t extent : shape) {
    if (!text.empty()) text += 'x';
    const auto bits = static_cast<std::uint64_t>(extent);
    const bool as_power = extent >= (shape.size() == 1 ? 1024 : 65536) && std::has_single_bit(bits);
    text += as_power ? fmt::format("2^{}", std::countr_zero(bits)) : std::to_string(extent);
  }
  return text;
}

std::string pairs_text(const std::map<std::string, std::string>& pairs,
                       std::string_view separator) {
  return joined(mapped(pairs, [](const auto& pair) { return pair.first + '=' + pair.second; }),
                separator);
}

std::string counted(std::size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace gpukit
