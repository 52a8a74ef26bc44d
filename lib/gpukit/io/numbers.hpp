// Numbers as people type them. Each parser throws `InputError` with the value and the cause; wrap
// the call in `at_place` to say where the value stood.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "gpukit/core/error.hpp"

namespace gpukit {

/// `0.5`, `-2`, `1e6`, `2^20`, `1_000`: always finite.
double parse_real(std::string_view text);

/// As `parse_real`, but whole, exact and within the bounds.
std::int64_t parse_integer(std::string_view text,
                           std::int64_t min = std::numeric_limits<std::int64_t>::min(),
                           std::int64_t max = std::numeric_limits<std::int64_t>::max());
std::uint64_t parse_unsigned(std::string_view text);

/// `true`, `yes`, `on`, `1` and their opposites.
bool parse_boolean(std::string_view text);

/// `5%` or `0.05`, not negative. A bare number above `bare_max`, such as `5`, is ambiguous.
double parse_fraction(std::string_view text, double bare_max = 0.999);

/// `30`, `30s`, `20ms`, `50us`, `5min` or `1h`, above zero.
double parse_seconds(std::string_view text);

/// `1.2e10`, `12 GB/s` or `11 GiB/s`, above zero.
double parse_bytes_per_second(std::string_view text);

/// Bytes in `b`, `kib`, `mib`, `gib` or `tib`; nothing for any other unit.
std::optional<double> binary_unit(std::string_view unit);

/// A number and the letters that follow it.
struct Quantity {
  std::string number;
  std::string unit;  ///< In lower case.
};
Quantity split_unit(std::string_view text);

/// The shortest text that reads back as the same number.
std::string number_text(double value);

/// Calls `parse`, and puts `place` in front of its complaint: `--rounds: 'x' is not a number`.
template <class Parse>
auto at_place(std::string_view place, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    throw InputError(std::string(place) + ": " + error.what());
  }
}

}  // namespace gpukit
