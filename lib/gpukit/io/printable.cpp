// Users' text on a terminal: controls spelt out, and lines wrapped.
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

namespace utf = boost::locale::utf;

/// Controls, line and direction marks, and the two code points that XML forbids.
bool must_be_spelt_out(utf::code_point c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

std::string spelt_out(utf::code_point c) {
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
    auto end = text.begin();
    const utf::code_point point = utf::utf_traits<char>::decode(end, text.end());
    if (!utf::is_valid_codepoint(point)) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
      end = text.begin() + 1;
    } else if (keep_lines && point == '\t') {
      out += "  ";
    } else if (must_be_spelt_out(point) && !(keep_lines && point == '\n')) {
      out += spelt_out(point);
    } else {
      out.append(text.begin(), end);
    }
    text = {end, text.end()};
  }
  return out;
}

}  // namespace

bool is_utf8(std::string_view text) {
  for (auto at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

std::string printable(std::string_view text) { return sanitized(text, false); }

std::string printable_lines(std::string_view text) { return sanitized(text, true); }

std::size_t text_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), utf::utf_traits<char>::is_lead);
}

std::vector<std::string_view> wrapped(std::string_view line, std::size_t width) {
  std::vector<std::string_view> lines;
  while (line.size() > width) {
    std::size_t end = line.rfind(' ', width);
    if (end == std::string_view::npos) end = line.find(' ');
    if (end == std::string_view::npos) break;
    lines.push_back(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  lines.push_back(line);
  return lines;
}

}  // namespace gpukit
