// Names and lists as people type them, and the words of error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpukit/core/enum_names.hpp"

namespace gpukit {

/// Without the white space at either end, no-break and zero-width spaces included.
std::string_view trimmed(std::string_view text);

/// The bytes of the white-space character that `text` starts with, or 0.
std::size_t leading_space(std::string_view text);

/// Trimmed and in lower case.
std::string folded(std::string_view text);

/// The trimmed pieces between separators. There is always at least one.
std::vector<std::string> split(std::string_view text, char separator);

std::string joined(const std::vector<std::string>& pieces, std::string_view separator = ", ");

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// At most `bytes` of the text, cut between characters, with `...` where some is missing.
std::string clipped(std::string_view text, std::size_t bytes);

/// Whether all of `text` matches, in any letter case. `*` is any run, `/` included; `?` is one
/// byte.
bool glob_matches(std::string_view glob, std::string_view text);
bool is_glob(std::string_view text);

bool is_utf8(std::string_view text);

/// Valid UTF-8 on one line. Control characters, invalid bytes and the marks that reorder text are
/// spelt out, as in `\n`, `\x1b` and `\u202e`, so a terminal shows them instead of obeying them.
std::string printable(std::string_view text);

/// As `printable`, but line breaks stay and tabs become spaces.
std::string printable_lines(std::string_view text);

/// In characters.
std::size_t text_width(std::string_view text);

/// One line, broken at spaces into at least one. A word longer than `width` stays whole.
std::vector<std::string_view> wrapped(std::string_view line, std::size_t width);

/// A user's text inside a message: in single quotes, cut if long, and without controls.
std::string in_quotes(std::string_view text);

/// `unknown dtype 'f23'; did you mean 'f32'? Accepted: f32, f64, ...`
std::string unknown_name(std::string_view noun, std::string_view name,
                         const std::vector<std::string>& accepted);

/// Which of `accepted` is meant, in any letter case and with `-`, `_` and space alike.
/// Throws `InputError` with `unknown_name`.
std::size_t index_of_name(std::string_view noun, std::string_view name,
                          const std::vector<std::string>& accepted);

/// Whether two names differ only in letter case, or in the choice of `-`, `_` and space.
bool same_name(std::string_view a, std::string_view b);

/// Of a range of enumerators.
std::vector<std::string> names_of(const auto& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const auto value : values) texts.emplace_back(name_of(value));
  return texts;
}

template <NamedEnum E>
E parse_name(std::string_view noun, std::string_view name) {
  if (const auto exact = from_name<E>(name)) return *exact;
  return static_cast<E>(index_of_name(noun, name, names_of(all_values<E>())));
}

}  // namespace gpukit
