// Renders a run, a comparison or a fleet in the format that the user names.
#pragma once

#include <string>
#include <vector>

#include "gpukit/analysis/versus.hpp"
#include "gpukit/documents/history.hpp"
#include "gpukit/report/terminal.hpp"

namespace gpukit {

enum class Format { table, markdown, html, csv, junit, gbench, bmf, github_action };
constexpr auto enum_names(Format) {
  return names("table", "markdown", "html", "csv", "junit", "gbench", "bmf", "github-action");
}

struct Rendering {
  std::string text;
  std::vector<std::string> warnings = {};  ///< What the format had to leave out.
};

/// Each throws `InputError`, naming the formats that would do, where `format` does not suit.
Rendering render(const Report& report, Format format, const TerminalStyle& style = {});
Rendering render(const Comparison& comparison, Format format, const TerminalStyle& style = {});
Rendering render(const Fleet& fleet, Format format, const TerminalStyle& style = {});
Rendering render(const History& history, Format format, const TerminalStyle& style = {});
Rendering render(const Versus& versus, Format format, const TerminalStyle& style = {});

}  // namespace gpukit
