// Names and lists as people type them, and the words of error messages.
#include "gpukit/io/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

constexpr std::size_t longest_quote = 80;
constexpr std::size_t most_names_listed = 60;

/// What comes along when text is copied from a web page: no-break, narrow and zero-width spaces,
/// and the byte-order mark.
constexpr auto wide_spaces = names("\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8B", "\xEF\xBB\xBF");

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char name_letter(char c) { return c == '-' || c == ' ' ? '_' : lower(c); }

std::size_t trailing_space(std::string_view text) {
  if (text.empty()) return 0;
  if (!is_continuation(text.back())) return is_space(text.back()) ? 1 : 0;
  for (const std::string_view space : wide_spaces) {
    if (text.ends_with(space)) return space.size();
  }
  return 0;
}

/// Insertions, deletions, changes and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const std::size_t width = b.size() + 1;
  std::vector<std::size_t> cost((a.size() + 1) * width);
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      const std::size_t at = i * width + j;
      if (i == 0 || j == 0) {
        cost[at] = i + j;
        continue;
      }
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      cost[at] = std::min({cost[at - 1] + 1, cost[at - width] + 1, cost[at - width - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[at] = std::min(cost[at], cost[at - 2 * width - 2] + 1);
      }
    }
  }
  return cost.back();
}

/// The name that was mistyped, or else the first that it is the start or the last word of.
const std::string* nearest_name(const std::string& name, const std::vector<std::string>& accepted) {
  if (name.empty() || name.size() > longest_quote) return nullptr;
  const std::string* nearest = nullptr;
  std::size_t least = std::min<std::size_t>(name.size() / 3, 2) + 1;
  for (const std::string& candidate : accepted) {
    // In a name as short as `f16`, the first letter is the meaning, and not a slip.
    if (name.size() <= 3 && !candidate.starts_with(name.front())) continue;
    const std::size_t distance = edit_distance(name, folded(candidate));
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr || name.size() < 3) return nearest;
  for (const std::string& candidate : accepted) {
    if (candidate.starts_with(name) || name.starts_with(candidate) ||
        candidate.ends_with("." + name)) {
      return &candidate;
    }
  }
  return nullptr;
}

}  // namespace

std::size_t leading_space(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text.front()) < 0x80) return is_space(text.front()) ? 1 : 0;
  for (const std::string_view space : wide_spaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::string_view trimmed(std::string_view text) {
  while (const std::size_t bytes = leading_space(text)) text.remove_prefix(bytes);
  while (const std::size_t bytes = trailing_space(text)) text.remove_suffix(bytes);
  return text;
}

std::string folded(std::string_view text) {
  std::string result(trimmed(text));
  for (char& c : result) c = lower(c);
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(trimmed(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string joined(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = text.find(from, start)) != std::string::npos;) {
    result.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return result.append(text, start);
}

std::string clipped(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && is_continuation(text[bytes])) --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

bool glob_matches(std::string_view glob, std::string_view text) {
  std::string pattern;
  for (const char c : glob) pattern.append(c == '[' || c == '\\', '\\') += c;
  return ::fnmatch(pattern.c_str(), std::string(text).c_str(), FNM_CASEFOLD) == 0;
}

bool is_glob(std::string_view text) { return text.find_first_of("*?") != std::string_view::npos; }

std::string in_quotes(std::string_view text) {
  return "'" + printable(clipped(text, longest_quote)) + "'";
}

std::string unknown_name(std::string_view noun, std::string_view name,
                         const std::vector<std::string>& accepted) {
  std::string message = fmt::format("unknown {} {}", noun, in_quotes(name));
  const std::string* nearest = nearest_name(folded(name), accepted);
  message += nearest != nullptr ? "; did you mean " + in_quotes(*nearest) + "?" : ".";
  if (accepted.empty()) return message + " There is none to choose from";
  std::vector<std::string> listed = accepted;
  if (listed.size() > most_names_listed) {
    listed.resize(most_names_listed);
    listed.emplace_back("...");
  }
  return message + " Accepted: " + printable(joined(listed));
}

bool same_name(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return x == y || name_letter(x) == name_letter(y); });
}

std::size_t index_of_name(std::string_view noun, std::string_view name,
                          const std::vector<std::string>& accepted) {
  const std::string_view bare = trimmed(name);
  for (std::size_t i = 0; i < accepted.size(); ++i) {
    if (same_name(bare, accepted[i])) return i;
  }
  throw InputError(unknown_name(noun, name, accepted));
}

}  // namespace gpukit
