// Lays a description out as one HTML file. The verdict, failures and context are plain markup; the
// scripts in html/ draw the plots and tables from JSON, and only ever insert it as text.
#include <fmt/format.h>

#include <map>

#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/formats.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/codec.hpp"

namespace gpukit {

/// The files of html/, which the build embeds.
const std::map<std::string_view, std::string_view>& html_assets();

void write_json(JsonWriter& json, const Cell& cell) {
  json.begin_array();
  json.string(printable(cell.text));
  const bool has_more = cell.value || !cell.in_full.empty() || !cell.link.empty();
  if (has_more || cell.tone != Tone::plain) json.string(name_of(cell.tone));
  if (has_more) {
    json.begin_object();
    if (cell.value) json.key("value").real(*cell.value);
    if (!cell.in_full.empty()) json.key("full").string(printable(cell.in_full));
    if (!cell.link.empty()) json.key("link").string(cell.link);
    json.end_object();
  }
  json.end_array();
}

void describe(const FieldWriter& field, const Column& column) {
  field("title", printable(column.title));
  field("numeric", column.kind == ColumnKind::number);
}

void describe(const FieldWriter& field, const Table& table) {
  field("title", printable(table.title));
  field("legend", printable_lines(table.legend));
  field("leads", table.leads);
  field("columns", table.columns);
  field("rows", table.rows);
}

namespace {

constexpr std::size_t unfolded_remarks = 5;

std::string html_remark(const Remark& remark) {
  std::string text =
      fmt::format("<li><b>{}</b> <span>{}</span><p>{}</p>", escape_markup(remark.label),
                  escape_markup(remark.subject), escape_markup(remark.detail));
  if (!remark.command.empty()) text += "<code>" + escape_markup(remark.command) + "</code>";
  return text + "</li>\n";
}

/// Failures start unfolded. Warnings do not, so that they do not push the plots off the screen.
std::string html_remarks(const std::vector<Remark>& remarks, Tone tone, std::string_view heading) {
  if (remarks.empty()) return "";
  std::string text =
      fmt::format("<details class=\"remarks {}\"{}><summary>{}</summary><ul>\n", name_of(tone),
                  tone == Tone::bad ? " open" : "", escape_markup(heading));
  for (std::size_t i = 0; i < remarks.size(); ++i) {
    if (i == unfolded_remarks) {
      text += fmt::format("</ul><details><summary>{} more</summary><ul>\n", remarks.size() - i);
    }
    text += html_remark(remarks[i]);
  }
  return text + (remarks.size() > unfolded_remarks ? "</ul></details>" : "</ul>") + "</details>\n";
}

/// They are folded, so it names their kinds.
std::string warnings_heading(const std::vector<Remark>& warnings) {
  std::vector<std::string> labels;
  for (const Remark& warning : warnings) add_once(labels, warning.label);
  return counted(warnings.size(), "warning") + ": " + clipped(joined(labels), 120);
}

std::string html_caveats(const std::vector<std::string>& caveats) {
  std::string text;
  for (const std::string& caveat : caveats) {
    text += fmt::format("<p class=\"caveat warn\">{}</p>", escape_markup(caveat));
  }
  return text;
}

std::string html_facts(const std::vector<Fact>& facts) {
  if (facts.empty()) return "";
  std::string text = "<section><h2>Context</h2><dl>\n";
  for (const Fact& fact : facts) {
    text += fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape_markup(fact.name),
                        escape_markup(fact.value));
  }
  return text + "</dl></section>\n";
}

}  // namespace

std::string html_page(const Description& description, JsonWriter& plots) {
  write_json(plots.key("tables"), description.tables);
  plots.end_object();
  std::string scripts;
  for (const char* name : {"dom.js", "table.js", "overview.js", "panel.js", "roofline.js",
                           "bandwidth.js", "breakdown.js", "forest.js", "timeline_data.js",
                           "timeline_plot.js", "timeline_card.js", "timeline.js", "main.js"}) {
    scripts += html_assets().at(name);
  }
  // With no `<` in it, JSON cannot end its script element or open a comment.
  const std::string data = replaced(plots.take(), "<", "\\u003c");
  return fmt::format(fmt::runtime(html_assets().at("page.html")),
                     fmt::arg("title", escape_markup(description.title)),
                     fmt::arg("tone", name_of(headline(description).tone)),
                     fmt::arg("headline", headline(description).text),
                     fmt::arg("summary", escape_markup(description.summary)),
                     fmt::arg("failures", html_remarks(description.failures, Tone::bad,
                                                       failures_heading(description))),
                     fmt::arg("warnings", html_remarks(description.warnings, Tone::warn,
                                                       warnings_heading(description.warnings))),
                     fmt::arg("caveats", html_caveats(description.caveats)),
                     fmt::arg("facts", html_facts(description.facts)),
                     fmt::arg("style", html_assets().at("style.css")), fmt::arg("data", data),
                     fmt::arg("scripts", scripts));
}

}  // namespace gpukit
