// Finds where each value of a JSON text starts and ends, in one pass.
#include "gpukit/io/json_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "gpukit/core/error.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::string_view separator_hint =
    "; if that comma is inside a number, it is ambiguous: write a decimal point and no thousands "
    "separators";

bool is_decimal(char c) { return c >= '0' && c <= '9'; }

constexpr std::array<bool, 256> word_bytes = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 26; ++c) table['a' + c] = table['A' + c] = true;
  for (const char c : std::string_view("0123456789.-+^%_")) table[c] = true;
  return table;
}();

/// A sign, digits with at most one point, and an exponent. `.5` and `+1` are not JSON, but clear.
bool is_number_token(std::string_view word) {
  std::size_t at = 0;
  const auto skip_sign = [&] { at += at < word.size() && (word[at] == '-' || word[at] == '+'); };
  const auto skip_digits = [&] {
    const std::size_t start = at;
    while (at < word.size() && is_decimal(word[at])) ++at;
    return at - start;
  };
  skip_sign();
  std::size_t digits = skip_digits();
  if (at < word.size() && word[at] == '.') {
    ++at;
    digits += skip_digits();
  }
  if (digits > 0 && at < word.size() && (word[at] == 'e' || word[at] == 'E')) {
    ++at;
    skip_sign();
    digits = skip_digits();
  }
  return digits > 0 && at == word.size();
}

bool is_keyword(std::string_view word) {
  constexpr auto keywords = names("true", "false", "null", "NaN", "-NaN", "Infinity", "-Infinity");
  return std::any_of(keywords.begin(), keywords.end(),
                     [&](std::string_view keyword) { return same_name(word, keyword); });
}

/// Goes on from `at`, eight bytes at a time, but not past a quote, a backslash or a control byte.
std::size_t past_plain_bytes(std::string_view text, std::size_t at) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (; std::endian::native == std::endian::little && at + 8 <= text.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + at, 8);
    // A byte that is too small for its subtraction borrows, which sets its top bit.
    const std::uint64_t borrows =
        ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ');
    if (const std::uint64_t stops = borrows & ~word & ones << 7) {
      return at + std::countr_zero(stops) / 8;
    }
  }
  return at;
}

class Indexer {
 public:
  Indexer(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  std::vector<JsonNode> run() {
    skip_space();
    if (at_end()) throw InputError(name_ + ": the file is empty; expected JSON");
    nodes_.reserve(std::min<std::size_t>(text_.size() / 12, 1 << 20));
    value(0);
    skip_space();
    if (!at_end()) fail("unexpected " + found() + " after the end of the JSON value");
    return std::move(nodes_);
  }

 private:
  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  [[nodiscard]] char peek() const { return at_end() ? '\0' : text_[at_]; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  [[gnu::always_inline]] bool take(char c) {
    skip_space();
    if (peek() != c) return false;
    ++at_;
    return true;
  }

  /// Indentation is a fifth of a file, so it has a loop of its own.
  [[gnu::always_inline]] void skip_space() {
    std::size_t at = at_;
    while (at < text_.size() && (text_[at] == ' ' || text_[at] == '\n')) ++at;
    at_ = at;
    if (const char c = peek(); c < '!' || c == '#' || c == '/' || c > '~') skip_rare_space();
  }

  void skip_rare_space() {
    while (!at_end()) {
      const char c = text_[at_];
      if (c == '#' || (c == '/' && rest().starts_with("//"))) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else if (c == '/' && rest().starts_with("/*")) {
        const std::size_t end = text_.find("*/", at_ + 2);
        if (end == std::string_view::npos) fail("this comment is never closed");
        at_ = end + 2;
      } else if (const std::size_t bytes = leading_space(rest())) {
        at_ += bytes;
      } else {
        return;
      }
    }
  }

  void value(int depth) {
    skip_space();
    const std::size_t node = nodes_.size();
    nodes_.push_back({static_cast<std::uint32_t>(at_), 0, 0});
    const char c = peek();
    if (c == '{' || c == '[') {
      container(depth + 1);
    } else if (c == '"') {
      string();
    } else {
      word(depth);
    }
    nodes_[node].end = static_cast<std::uint32_t>(at_);
    nodes_[node].next = static_cast<std::uint32_t>(nodes_.size());
  }

  void container(int depth) {
    if (depth > max_json_nesting) {
      fail(fmt::format("the nesting is too deep: the limit is {} levels", max_json_nesting));
    }
    const bool is_object = text_[at_++] == '{';
    const char closer = is_object ? '}' : ']';
    while (!take(closer)) {
      if (is_object) {
        if (peek() != '"') expected("a key in double quotes");
        const auto begin = static_cast<std::uint32_t>(at_);
        string();
        nodes_.push_back({begin, static_cast<std::uint32_t>(at_),
                          static_cast<std::uint32_t>(nodes_.size() + 1)});
        if (!take(':')) expected("':' after the key");
      }
      value(depth);
      if (!take(',') && peek() != closer) expected(is_object ? "',' or '}'" : "',' or ']'");
    }
  }

  void string() {
    for (std::size_t at = at_ + 1; (at = past_plain_bytes(text_, at)) < text_.size(); ++at) {
      const char c = text_[at];
      if (c == '"') {
        at_ = at + 1;
        return;
      }
      if (c == '\n' || c == '\r') fail("this string is not closed on its line");
      if (c == '\\') ++at;
    }
    fail("the file ends inside this string; is it truncated?");
  }

  void word(int depth) {
    const std::string_view token = next_word();
    if (token.size() > 1 && token[0] == '0' && is_decimal(token[1])) {
      fail(fmt::format("{} has a leading zero{}", in_quotes(token), hint()));
    }
    if (!is_number_token(token) && !is_keyword(token)) {
      if (depth == 0) fail(fmt::format("this is not JSON: it starts with {}{}", found(), hint()));
      if (at_ + token.size() == text_.size()) at_ = text_.size();
      expected(token.empty() ? "a value" : "a number, or text in double quotes");
    }
    at_ += token.size();
  }

  [[nodiscard]] std::string_view next_word() const {
    std::size_t end = at_;
    while (end < text_.size() && word_bytes[static_cast<unsigned char>(text_[end])]) ++end;
    return text_.substr(at_, end - at_);
  }

  [[nodiscard]] std::string found() const {
    const std::string_view word = next_word();
    return in_quotes(word.empty() ? rest().substr(0, rest().find_first_of(" \r\n", 1)) : word);
  }

  [[nodiscard]] std::string_view hint() const {
    if (peek() == '\'' || rest().starts_with("\xE2\x80")) {
      return "; JSON takes only straight double quotes";
    }
    if (rest().starts_with("```")) return "; remove the Markdown fence around it";
    const bool splits_number =
        at_ >= 2 && is_decimal(peek()) && text_[at_ - 1] == ',' && is_decimal(text_[at_ - 2]);
    return splits_number ? separator_hint : "";
  }

  [[noreturn]] void expected(std::string_view wanted) const {
    if (at_end()) fail(fmt::format("the file ends before {}; is it truncated?", wanted));
    fail(fmt::format("expected {}, but found {}{}", wanted, found(), hint()));
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(text_position(text_, at_, name_) + ": " + problem);
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
  std::vector<JsonNode> nodes_;
};

}  // namespace

std::vector<JsonNode> index_json(std::string_view text, const std::string& name) {
  return Indexer(text, name).run();
}

std::string text_position(std::string_view text, std::size_t offset, const std::string& name) {
  std::size_t line = 1;
  std::size_t column = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n")) {
      ++line;
      column = 1;
    } else if ((static_cast<unsigned char>(text[at]) & 0xC0) != 0x80) {
      ++column;
    }
  }
  return fmt::format("{}:{}:{}", name, line, column);
}

}  // namespace gpukit
