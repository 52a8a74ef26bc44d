// Renders a document in the format that the user names.
#include "gpukit/report/render.hpp"

#include <fmt/format.h>

#include "gpukit/core/error.hpp"
#include "gpukit/report/formats.hpp"
#include "gpukit/report/history_views.hpp"
#include "gpukit/report/plot_data.hpp"
#include "gpukit/report/versus_views.hpp"

namespace gpukit {
namespace {

template <class Subject>
Rendering render_any(const Subject& subject, Format format, const TerminalStyle& style) {
  constexpr bool has_verdict = !std::is_same_v<Subject, Versus>;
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
      if constexpr (has_verdict) return {junit_xml(subject)};
      [[fallthrough]];
    default:
      throw InputError(fmt::format(
          "the format '{}' holds {}. Accepted here: table, markdown, html, csv{}", name_of(format),
          format == Format::junit ? "a verdict" : "the timings of one run",
          has_verdict ? ", junit" : ""));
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

Rendering render(const History& history, Format format, const TerminalStyle& style) {
  return render_any(history, format, style);
}

Rendering render(const Versus& versus, Format format, const TerminalStyle& style) {
  return render_any(versus, format, style);
}

}  // namespace gpukit
