// Keeps users' text as text, whatever it holds and wherever it is put.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/io/text.hpp"

namespace gpukit {

/// For the content or a quoted attribute of an XML or HTML element. Line breaks survive in both.
std::string escape_markup(std::string_view text);

/// For a paragraph or a table cell of GitHub's Markdown.
std::string escape_markdown(std::string_view text);

/// An RFC 4180 cell that no spreadsheet takes for a formula.
std::string escape_csv(std::string_view text);

/// The lines of `printable_lines`, with their indentation. A break at the end adds no empty line.
std::vector<std::string> lines_of(std::string_view text);

}  // namespace gpukit
