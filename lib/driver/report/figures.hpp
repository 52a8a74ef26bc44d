// Measured figures, spelt for people.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit {

/// Three significant digits, and whole numbers of up to seven in full: `0.512`, `12.3`, `1234`,
/// `1.23e+27`.
std::string three_digits(double value);

/// `812 ns`, `12.3 us`, `1.50 s`.
std::string duration_text(double seconds);

/// `48 KiB`, `1.25 MiB`.
std::string size_text(double bytes);

/// `12.3 GB/s`, in powers of ten.
std::string bandwidth_text(double bytes_per_second);

/// `45.6 GFLOP/s`.
std::string flop_rate_text(double flops_per_second);

/// A fraction in percent: `0.4%`, `87%`.
std::string percent_text(double fraction);

/// A ratio of times as a signed change: 1.123 is `+12.3%`.
std::string change_text(double ratio);

/// A shape as `--shape` takes it, with large powers of two as such: `2^20`, `1000x1001`.
std::string short_shape_text(const std::vector<std::int64_t>& shape);

/// `a=1, b=2`.
std::string pairs_text(const std::map<std::string, std::string>& pairs,
                       std::string_view separator = ", ");

/// `1 case`, `5,120 cases`.
std::string counted(std::size_t count, std::string_view noun);

}  // namespace gpukit
