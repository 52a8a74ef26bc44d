// Numbers as people type them.
#include "gpukit/io/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

const Units binary_units{
    {"b", 1}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
const Units decimal_units{{"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}, {"tb", 1e12}};
const Units second_multiples{{"", 1},     {"s", 1},        {"sec", 1}, {"seconds", 1},
                             {"min", 60}, {"minutes", 60}, {"h", 3600}};
const Units second_divisors{{"ms", 1e3}, {"us", 1e6}, {"\xC2\xB5s", 1e6}, {"ns", 1e9}};

std::optional<double> factor_of(Units units, std::string_view name) {
  for (const auto& [unit, factor] : units) {
    if (unit == name) return factor;
  }
  return std::nullopt;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Without a plus sign and underscores between digits, and with a typeset minus as a hyphen.
std::string bare_number(std::string_view text) {
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";
  text = trimmed(text);
  std::string bare;
  if (text.starts_with(typeset_minus)) {
    bare = "-";
    text.remove_prefix(typeset_minus.size());
  } else if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool between_digits =
        i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
    if (text[i] != '_' || !between_digits) bare += text[i];
  }
  return bare;
}

template <class T>
std::optional<T> read_all(std::string_view text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<double> read_power(std::string_view text) {
  const std::size_t caret = text.find('^');
  if (caret == std::string_view::npos) return std::nullopt;
  const auto base = read_all<std::int64_t>(trimmed(text.substr(0, caret)));
  const auto exponent = read_all<int>(trimmed(text.substr(caret + 1)));
  if (!base || !exponent) return std::nullopt;
  const auto signed_base = static_cast<double>(*base);
  return std::copysign(std::pow(std::abs(signed_base), *exponent), signed_base);
}

[[noreturn]] void refuse_number(std::string_view text) {
  const Quantity quantity = split_unit(text);
  const bool starts_as_number = !quantity.number.empty();
  const std::string value = in_quotes(text);
  if (starts_as_number && quantity.number.find(',') != std::string::npos) {
    throw InputError(value + " is ambiguous: a comma may be a decimal mark or a thousands " +
                     "separator. Write a decimal point and no separators, as in 2.5 or 1048576");
  }
  if (starts_as_number && quantity.unit.size() == 1) {
    if (const auto binary = factor_of(binary_units, quantity.unit + "ib")) {
      const int power = std::ilogb(*binary);
      throw InputError(
          fmt::format("{} is ambiguous: the suffix may mean 1e{} or 2^{}. Write the number in one "
                      "of those forms",
                      value, power / 10 * 3, power));
    }
  }
  throw InputError(value + " is not a finite number. Accepted: 12, -0.5, 1e6, 2^20");
}

/// `1.000` is one in English and a thousand in German. Nobody writes a count of one that way.
bool has_thousands_point(std::string_view text) {
  const std::size_t point = text.find('.');
  return point >= 1 && point <= 3 && text.front() != '0' && text.size() == point + 4 &&
         std::all_of(text.begin() + point + 1, text.end(), is_digit);
}

double parse_whole(std::string_view text) {
  if (has_thousands_point(trimmed(text))) {
    throw InputError(in_quotes(text) + " is ambiguous: the point may be a decimal mark or a " +
                     "thousands separator. Write a whole number with digits only");
  }
  const double value = parse_real(text);
  if (value != std::floor(value)) throw InputError(in_quotes(text) + " is not a whole number");
  return value;
}

double above_zero(double value, std::string_view text) {
  if (value > 0 && std::isfinite(value)) return value;
  throw InputError(in_quotes(text) + " is out of range: it must be finite and above 0");
}

}  // namespace

double parse_real(std::string_view text) {
  const std::string bare = bare_number(text);
  std::optional<double> value = read_all<double>(bare);
  if (!value) value = read_power(bare);
  if (!value || !std::isfinite(*value)) refuse_number(text);
  return *value;
}

std::int64_t parse_integer(std::string_view text, std::int64_t min, std::int64_t max) {
  auto value = read_all<std::int64_t>(bare_number(text));
  if (!value) {
    const double whole = parse_whole(text);
    if (std::abs(whole) < 0x1p63) value = static_cast<std::int64_t>(whole);
  }
  if (!value || *value < min || *value > max) {
    throw InputError(
        fmt::format("{} is out of range. Accepted: {} to {}", in_quotes(text), min, max));
  }
  return *value;
}

std::uint64_t parse_unsigned(std::string_view text) {
  if (const auto value = read_all<std::uint64_t>(bare_number(text))) return *value;
  const double whole = parse_whole(text);
  if (whole >= 0 && whole < 0x1p64) return static_cast<std::uint64_t>(whole);
  throw InputError(in_quotes(text) + " is out of range. Accepted: 0 to 2^64-1");
}

bool parse_boolean(std::string_view text) {
  const std::string word = folded(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw InputError(unknown_name("value", text, {"true", "false"}));
}

double parse_fraction(std::string_view text, double bare_max) {
  const auto [number, unit] = split_unit(text);
  if (number.empty() || (!unit.empty() && unit != "%")) {
    throw InputError(in_quotes(text) + " is not a percentage. Accepted: 5% or 0.05");
  }
  if (number.find(',') != std::string::npos) refuse_number(text);
  const double value = parse_real(number);
  if (value < 0) throw InputError(in_quotes(text) + " is out of range: it must not be negative");
  if (unit == "%") return value / 100;
  if (value > bare_max) {
    throw InputError(fmt::format("{} is ambiguous: write {}% for a percentage, or {} as a fraction",
                                 in_quotes(text), number_text(value), number_text(value / 100)));
  }
  return value;
}

double parse_seconds(std::string_view text) {
  const auto [number, unit] = split_unit(text);
  const auto multiple = factor_of(second_multiples, unit);
  const auto divisor = factor_of(second_divisors, unit);
  if (number.empty() || (!multiple && !divisor)) {
    throw InputError(in_quotes(text) +
                     " is not a time. Accepted: seconds, or a number with ns, us, ms, s, min or h");
  }
  return above_zero(parse_real(number) * multiple.value_or(1) / divisor.value_or(1), text);
}

double parse_bytes_per_second(std::string_view text) {
  auto [number, unit] = split_unit(text);
  if (unit.empty()) return above_zero(parse_real(text), text);
  if (trimmed(text).ends_with("b/s") && text.find_last_of("KMGT") != std::string_view::npos) {
    throw InputError(in_quotes(text) + " is ambiguous: a small b may mean bits. Write bytes, as " +
                     "in 12 GB/s");
  }
  std::optional<double> factor;
  if (unit.ends_with("/s")) {
    unit.resize(unit.size() - 2);
    factor = binary_unit(unit) ? binary_unit(unit) : factor_of(decimal_units, unit);
  }
  if (number.empty() || !factor) {
    throw InputError(in_quotes(text) + " is not a bandwidth. Accepted: bytes a second, or a " +
                     "number with a unit, as in 12 GB/s or 11 GiB/s");
  }
  return above_zero(parse_real(number) * *factor, text);
}

std::optional<double> binary_unit(std::string_view unit) { return factor_of(binary_units, unit); }

Quantity split_unit(std::string_view text) {
  text = trimmed(text);
  const std::size_t last_digit = text.find_last_of("0123456789");
  std::size_t end = last_digit == std::string_view::npos ? 0 : last_digit + 1;
  if (end > 0 && end < text.size() && text[end] == '.') ++end;
  return {std::string(text.substr(0, end)), folded(text.substr(end))};
}

std::string number_text(double value) { return fmt::format("{}", value); }

}  // namespace gpukit
