// Keeps users' text as text, whatever it holds and wherever it is put.
#include "driver/report/escape.hpp"

#include <fmt/format.h>

#include <sstream>

#include "gpukit/io/lists.hpp"

namespace gpukit {

using namespace std::string_view_literals;

std::string escape_markup(std::string_view text) {
  std::string out;
  for (const char c : printable_lines(text)) {
    if (holds("&<>\"'\n"sv, c)) {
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
    if (starts_link || holds("\\`*_[]<>|~&#!$@"sv, c)) out += '\\';
    out += c;
  }
  return out;
}

std::string escape_csv(std::string_view text) {
  std::string cell = printable_lines(text);
  const std::size_t first = cell.find_first_not_of(" \n");
  if (first != std::string::npos && holds("=+-@"sv, cell[first])) cell.insert(0, 1, '\'');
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
