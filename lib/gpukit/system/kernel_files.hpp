// Reads the small text files that Linux keeps under /proc and /sys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpukit {

/// The rest of the first line that starts with `key` and then a blank, `:` or `=`. Empty if there
/// is no such line or file.
std::string kernel_field(const std::string& path, std::string_view key);

/// Empty if there is no such file.
std::string first_line_of(const std::string& path);

/// The integer that `text` starts with.
std::optional<std::int64_t> leading_integer(std::string_view text);

}  // namespace gpukit
