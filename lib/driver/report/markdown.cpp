// Lays a description out as GitHub's Markdown, for a step summary or a comment.
#include <fmt/format.h>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/formats.hpp"

namespace gpukit {
namespace {

// A description has at most six long lists. With these bounds they stay well under 1 MiB together,
// though escaping can make a text five times as long.
constexpr std::size_t most_list_bytes = 128 << 10;
constexpr std::size_t most_text_bytes = 1000;
constexpr std::size_t most_markdown_rows = 300;
constexpr std::size_t most_markdown_remarks = 30;

std::string inline_text(std::string_view text) {
  return escape_markdown(clipped(text, most_text_bytes));
}

/// The first of the items, each spelt by `spell`, and a line that counts the rest.
template <class Item, class Spell>
std::string capped(const std::vector<Item>& items, std::size_t most, const Spell& spell) {
  std::string text;
  std::size_t shown = 0;
  for (; shown < items.size() && shown < most && text.size() < most_list_bytes; ++shown) {
    text += spell(items[shown]);
  }
  if (shown == items.size()) return text;
  return text +
         fmt::format("\n... and {} more. The HTML rendering has them all.\n", items.size() - shown);
}

/// Details go in an indented code block, which no text inside it can close.
std::string markdown_remark(const Remark& remark) {
  std::string text =
      fmt::format("\n**{}** {}\n\n", inline_text(remark.label), inline_text(remark.subject));
  for (const std::string& line : lines_of(clipped(remark.detail, most_text_bytes))) {
    text += "    " + line + '\n';
  }
  if (remark.command.empty()) return text;
  return text + "    $ " + printable(clipped(remark.command, 4 * most_text_bytes)) + '\n';
}

std::string markdown_warning(const Remark& remark) {
  const std::string subject =
      remark.subject.empty() ? "" : " (" + inline_text(remark.subject) + ")";
  return fmt::format("- **{}**{}: {}\n", inline_text(remark.label), subject,
                     inline_text(remark.detail));
}

std::string markdown_fact(const Fact& fact) {
  return fmt::format("- **{}**: {}\n", inline_text(fact.name), inline_text(fact.value));
}

std::string markdown_row(const Row& row) {
  std::string text = "|";
  for (const Cell& cell : row) {
    const char* emphasis = cell.tone == Tone::bad && !cell.text.empty() ? "**" : "";
    text += fmt::format(" {0}{1}{0} |", emphasis, inline_text(cell.text));
  }
  return text + '\n';
}

std::string markdown_table(const Table& table) {
  Row header;
  std::string rule = "|";
  for (const Column& column : table.columns) {
    header.push_back({column.title});
    rule += column.kind == ColumnKind::number ? "--:|" : "---|";
  }
  std::string legend;
  for (const std::string& line : lines_of(clipped(table.legend, 2 * most_text_bytes))) {
    legend += '\n' + inline_text(line) + '\n';
  }
  return fmt::format("\n### {}\n\n{}{}\n{}{}", inline_text(table.title), markdown_row(header), rule,
                     capped(table.rows, most_markdown_rows, markdown_row), legend);
}

}  // namespace

std::string markdown_text(const Description& description) {
  std::string text =
      fmt::format("## {}: {}\n", headline(description).text, inline_text(description.title));
  // The leading word keeps a stored summary from opening a list or a heading.
  text += "\nResult: " + inline_text(description.summary) + '\n';
  for (const std::string& caveat : description.caveats) {
    text += "\n**Note:** " + inline_text(caveat) + '\n';
  }
  if (!description.failures.empty()) {
    text += "\n### " + failures_heading(description) + '\n';
    text += capped(description.failures, most_markdown_remarks, markdown_remark);
  }
  if (!description.warnings.empty()) {
    text += "\n### " + counted(description.warnings.size(), "warning") + "\n\n";
    text += capped(description.warnings, most_markdown_remarks, markdown_warning);
  }
  for (const Table& table : description.tables) text += markdown_table(table);
  if (description.facts.empty()) return text;
  return text + "\n### Context\n\n" +
         capped(description.facts, most_markdown_remarks, markdown_fact);
}

}  // namespace gpukit
