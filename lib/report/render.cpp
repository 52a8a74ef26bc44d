// Renders a run, a comparison or a fleet in the format that the user names.
#include "gpukit/report/render.hpp"

#include <fmt/format.h>

#include "gpukit/core/error.hpp"
#include "gpukit/report/formats.hpp"
#include "gpukit/report/plot_data.hpp"

namespace gpukit {
namespace {

template <class Subject>
Rendering render_any(const Subject& subject, Format format, const TerminalStyle& style) {
  switch (format) {
    case Format::table:
      return {terminal_table(subject, style)};
    case Format::markdown:
      return {markdown_text(describe(subject, Detail::brief))};
    case Format::html: {
      JsonWriter plots;
      plots.begin_object();
      write_plot_data(plots, subject);
      return {html_page(describe(subject, Detail::full), plots)};
    }
    case Format::csv:
      return {csv_text(subject)};
    case Format::junit:
      return {junit_xml(subject)};
    default:
      throw InputError(
          fmt::format("the format '{}' holds the timings of one run, not a comparison or a fleet. "
                      "Accepted here: table, markdown, html, csv, junit",
                      name_of(format)));
  }
}

}  // namespace

Rendering render(const Report& report, Format format, const TerminalStyle& style) {
  if (format == Format::gbench) return gbench_json(report);
  if (format == Format::bmf) return bmf_json(report);
  if (format == Format::github_action) return github_action_json(report);
  return render_any(report, format, style);
}

Rendering render(const Comparison& comparison, Format format, const TerminalStyle& style) {
  return render_any(comparison, format, style);
}

Rendering render(const Fleet& fleet, Format format, const TerminalStyle& style) {
  return render_any(fleet, format, style);
}

}  // namespace gpukit
