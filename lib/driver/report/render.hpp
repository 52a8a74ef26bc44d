// Renders a document in the format that the user names.
#pragma once

#include <type_traits>

#include "driver/report/formats.hpp"
#include "driver/report/history_views.hpp"
#include "driver/report/terminal.hpp"
#include "driver/report/versus_views.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit {

enum class Format { table, markdown, html, csv, junit, gbench, bmf, github_action };
constexpr auto enum_names(Format) {
  return names("table", "markdown", "html", "csv", "junit", "gbench", "bmf", "github-action");
}

/// Throws `InputError`, naming the formats that would do, where `format` does not suit.
template <class Subject>
Rendering render(const Subject& subject, Format format, const TerminalStyle& style = {}) {
  if (format == Format::table) return {terminal_table(subject, style)};
  if (format == Format::markdown) return {markdown_text(describe(subject, Detail::brief))};
  if (format == Format::csv) return {csv_text(subject)};
  if (format == Format::html) {
    JsonWriter plots;
    plots.begin_object();
    write_plot_data(plots, subject);
    return {html_page(describe(subject, Detail::full), plots)};
  }
  constexpr bool has_verdict = !std::is_same_v<Subject, Versus>;
  if constexpr (has_verdict) {
    if (format == Format::junit) return {junit_xml(subject)};
  }
  if constexpr (std::is_same_v<Subject, Report>) {
    if (format == Format::gbench) return gbench_json(subject);
    if (format == Format::bmf) return bmf_json(subject);
    if (format == Format::github_action) return github_action_json(subject);
  }
  throw InputError("the format '" + std::string(name_of(format)) + "' holds " +
                   (format == Format::junit ? "a verdict" : "the timings of one run") +
                   ". Accepted here: table, markdown, html, csv" + (has_verdict ? ", junit" : ""));
}

}  // namespace gpukit
