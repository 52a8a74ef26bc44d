// Keeps users' text as text, whatever it holds and wherever it is put.
#include "gpukit/report/escape.hpp"

#include <fmt/format.h>

#include <sstream>

namespace gpukit {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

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
  return '"' + replaced(cell, "\"", "\"\"") + '"';
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream(printable_lines(text));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace gpukit
