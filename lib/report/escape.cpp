// Keeps users' text as text, whatever it holds and wherever it is put.
#include "gpukit/report/escape.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

namespace gpukit {
namespace {

struct CodePoint {
  std::uint32_t value = 0;
  std::size_t bytes = 0;  ///< Zero where the text does not start with valid UTF-8.
};

CodePoint first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return {};
  std::uint32_t value = lead & (0x7fU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0) != 0x80) return {};
    value = value << 6 | (next & 0x3fU);
  }
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  if (value < least.at(bytes) || value > 0x10ffff || surrogate) return {};
  return {value, bytes};
}

/// Controls, line and direction marks, and the two code points that XML forbids.
bool must_be_spelt_out(std::uint32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

std::string spelt_out(std::uint32_t c) {
  if (c == '\n') return "\\n";
  if (c == '\r') return "\\r";
  if (c == '\t') return "\\t";
  return c < 0x80 ? fmt::format("\\x{:02x}", c) : fmt::format("\\u{:04x}", c);
}

std::string sanitized(std::string_view text, bool keep_lines) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    if (keep_lines && text.starts_with("\r\n")) text.remove_prefix(1);
    const CodePoint point = first_code_point(text);
    if (point.bytes == 0) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (keep_lines && point.value == '\t') {
      out += "  ";
    } else if (must_be_spelt_out(point.value) && !(keep_lines && point.value == '\n')) {
      out += spelt_out(point.value);
    } else {
      out += text.substr(0, point.bytes);
    }
    text.remove_prefix(point.bytes == 0 ? 1 : point.bytes);
  }
  return out;
}

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

std::string printable(std::string_view text) { return sanitized(text, false); }

std::string printable_lines(std::string_view text) { return sanitized(text, true); }

std::string escape_markup(std::string_view text) {
  std::string out;
  for (const char c : printable_lines(text)) {
    if (is_one_of(c, "&<>\"'\n")) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  return out;
}

std::string escape_markdown(std::string_view text) {
  std::string out;
  const std::string safe = printable(text);
  for (std::size_t i = 0; i < safe.size(); ++i) {
    const char c = safe[i];
    const bool starts_link = (c == '.' && out.ends_with("www")) || (c == ':' && safe[i + 1] != ' ');
    if (starts_link || is_one_of(c, "\\`*_[]<>|~&#!$@")) out += '\\';
    out += c;
  }
  return out;
}

std::string escape_csv(std::string_view text) {
  std::string cell = printable_lines(text);
  const std::size_t first = cell.find_first_not_of(" \n");
  if (first != std::string::npos && is_one_of(cell[first], "=+-@")) cell.insert(0, 1, '\'');
  if (cell.find_first_of(",;\"\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string clipped(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines(1);
  for (const char c : printable_lines(text)) {
    if (c == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += c;
    }
  }
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace gpukit
