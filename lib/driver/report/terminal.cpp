// Lays a description out for a terminal.
#include "driver/report/terminal.hpp"

#include <algorithm>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"

namespace gpukit {
namespace {

constexpr std::size_t most_terminal_remarks = 100;
constexpr std::size_t column_gap = 2;
/// Names are cut to the first width before any column gives way, and to the second after.
constexpr std::size_t roomy_name_width = 44;
constexpr std::size_t least_name_width = 20;

/// The width of each column, or 0 for one that is not shown as a column.
std::vector<std::size_t> column_widths(const Table& table, std::size_t room) {
  std::vector<std::size_t> widths(table.columns.size());
  std::size_t total = 0;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (table.columns[i].kind == ColumnKind::section) continue;
    widths[i] = text_width(table.columns[i].title);
    for (const Row& row : table.rows) {
      widths[i] = std::max(widths[i], text_width(printable(row[i].text)));
    }
    total += widths[i] + column_gap;
  }
  const auto cut_names = [&](std::size_t least) {
    for (std::size_t i = 0; i < widths.size() && total > room + column_gap; ++i) {
      if (table.columns[i].kind != ColumnKind::name || widths[i] <= least) continue;
      const std::size_t cut = std::min(total - room - column_gap, widths[i] - least);
      widths[i] -= cut;
      total -= cut;
    }
  };
  cut_names(roomy_name_width);
  for (std::size_t i = 0; i < widths.size() && total > room + column_gap; ++i) {
    if (!table.columns[i].minor) continue;
    total -= widths[i] + column_gap;
    widths[i] = 0;
  }
  cut_names(least_name_width);
  return widths;
}

/// Names often differ only near their end, so that stays too.
std::string cut_to_width(const std::string& text, std::size_t width) {
  if (text_width(text) <= width) return text;
  std::vector<std::size_t> starts;  // Of the characters.
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  const std::size_t tail = width / 4;
  return text.substr(0, starts[width - tail - 3]) + "..." +
         text.substr(starts[starts.size() - tail]);
}

/// Blanks the leading keys that repeat the row above. Where the first that differs is empty, the
/// key before it stays, or the row would look like a repeat.
Row without_repeats(const Table& table, Row row, const Row& above) {
  for (std::size_t i = 1; i < row.size() && table.columns[i].kind == ColumnKind::key; ++i) {
    if (row[i].text != above[i].text) {
      if (row[i].text.empty() && i > 1) row[i - 1] = above[i - 1];
      break;
    }
    row[i].text.clear();
  }
  return row;
}

class TerminalWriter {
 public:
  explicit TerminalWriter(const TerminalStyle& style)
      : colour_(style.colour), width_(std::max(style.width, 40)) {}

  std::string write(const Description& description) {
    out_ = bold(printable(description.title)) + '\n';
    write_facts(description.facts);
    for (const Table& table : description.tables) write_table(table);
    write_remarks(description.warnings, Tone::warn, "warning",
                  counted(description.warnings.size(), "warning"));
    write_remarks(description.failures, Tone::bad, "failure", failures_heading(description));
    for (const std::string& caveat : description.caveats) {
      out_ += '\n';
      write_prose(printable(caveat), 0, Tone::warn);
    }
    const Cell verdict = headline(description);
    out_ += '\n' + bold(painted(verdict.text, verdict.tone));
    return out_ + "  " + printable(description.summary) + '\n';
  }

 private:
  std::string styled(const std::string& text, std::string_view code) const {
    if (!colour_ || code.empty() || text.empty()) return text;
    return "\x1b[" + std::string(code) + 'm' + text + "\x1b[0m";
  }

  std::string bold(const std::string& text) const { return styled(text, "1"); }

  std::string painted(const std::string& text, Tone tone) const {
    return styled(text, names("", "2", "32", "33", "31").at(static_cast<std::size_t>(tone)));
  }

  /// Wraps each line at spaces. `lead` stands in the indent of the first.
  void write_prose(std::string_view text, std::size_t indent, Tone tone, std::string lead = "") {
    const std::size_t room = std::max<std::size_t>(width_, indent + 20) - indent;
    for (const std::string& whole : lines_of(text)) {
      for (const std::string_view line : wrapped(whole, room)) {
        out_ += painted(lead, Tone::quiet) + std::string(indent - text_width(lead), ' ');
        out_ += painted(std::string(line), tone) + '\n';
        lead.clear();
      }
    }
  }

  void write_facts(const std::vector<Fact>& facts) {
    std::size_t indent = 0;
    for (const Fact& fact : facts) indent = std::max(indent, text_width(printable(fact.name)));
    for (const Fact& fact : facts) {
      write_prose(printable(fact.value), indent + column_gap, Tone::plain, printable(fact.name));
    }
  }

  void write_row(const Table& table, const std::vector<std::size_t>& widths, const Row& row) {
    std::size_t owed = 0;  // Spaces are written only before text, so that no line ends in them.
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text = cut_to_width(printable(row[i].text), widths[i]);
      const std::size_t padding = widths[i] - text_width(text);
      const std::size_t before = table.columns[i].kind == ColumnKind::number ? padding : 0;
      if (!text.empty()) out_.append(owed + before, ' ').append(painted(text, row[i].tone));
      owed = (text.empty() ? owed + padding : padding - before) + column_gap;
    }
    out_ += '\n';
  }

  void write_table(const Table& table) {
    const std::vector<std::size_t> widths = column_widths(table, width_);
    const bool has_sections = table.columns[0].kind == ColumnKind::section;
    Row header;
    for (const Column& column : table.columns) header.push_back({column.title, Tone::quiet});
    const Row* above = nullptr;
    for (const Row& row : table.rows) {
      if (above == nullptr || (has_sections && row[0].text != (*above)[0].text)) {
        const std::string& heading = has_sections ? row[0].text : table.title;
        out_ += has_sections || table.has_heading ? '\n' + bold(printable(heading)) + '\n' : "\n";
        write_row(table, widths, header);
        write_row(table, widths, row);
      } else {
        write_row(table, widths, without_repeats(table, row, *above));
      }
      above = &row;
    }
    if (!table.legend.empty() && !table.has_heading) out_ += '\n';
    write_prose(table.legend, 0, Tone::quiet);
  }

  void write_remarks(const std::vector<Remark>& remarks, Tone tone, std::string_view noun,
                     const std::string& heading) {
    if (remarks.empty()) return;
    out_ += '\n' + bold(heading) + '\n';
    const std::size_t shown = std::min(remarks.size(), most_terminal_remarks);
    for (std::size_t i = 0; i < shown; ++i) {
      const Remark& remark = remarks[i];
      out_ += painted(printable(remark.label), tone);
      out_ += (remark.subject.empty() ? "" : "  ") + printable(remark.subject) + '\n';
      write_prose(remark.detail, 4, Tone::plain);
      if (!remark.command.empty()) out_ += "    $ " + printable(remark.command) + '\n';
    }
    if (shown == remarks.size()) return;
    out_ += "... and " + counted(remarks.size() - shown, "more " + std::string(noun)) +
            ", which the JSON and its HTML rendering hold.\n";
  }

  bool colour_;
  std::size_t width_;
  std::string out_;
};

}  // namespace

std::string terminal_text(const Description& description, const TerminalStyle& style) {
  return TerminalWriter(style).write(description);
}

}  // namespace gpukit
