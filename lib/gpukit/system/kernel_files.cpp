// Reads the small text files that Linux keeps under /proc and /sys.
#include "gpukit/system/kernel_files.hpp"

#include <charconv>
#include <fstream>

namespace gpukit {

std::string kernel_field(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const std::size_t value = line.find_first_not_of(" \t:=", key.size());
    if (value != key.size() && value != std::string::npos) return line.substr(value);
  }
  return {};
}

std::string first_line_of(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

std::optional<std::int64_t> leading_integer(std::string_view text) {
  std::int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    return std::nullopt;
  }
  return value;
}

}  // namespace gpukit
