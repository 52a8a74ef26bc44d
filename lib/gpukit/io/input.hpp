// Reads a file or pipe, within a limit on its size.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gpukit {

struct SizeLimit {
  std::size_t bytes;
  std::string_view text;  ///< `1 MiB for a config`.
};

inline constexpr SizeLimit config_limit{std::size_t{1} << 20, "1 MiB for a config"};
inline constexpr SizeLimit expectations_limit{std::size_t{1} << 28, "256 MiB for expectations"};
inline constexpr SizeLimit report_limit{std::size_t{1} << 30, "1 GiB for a report"};

/// The bytes of a file or pipe, or of standard input for `-`. Throws `InputError`.
std::string read_input(const std::string& path, const SizeLimit& limit);

/// What messages call the input at `path`.
std::string input_name(const std::string& path);

}  // namespace gpukit
