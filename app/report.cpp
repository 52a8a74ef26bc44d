// `report`: renders a stored run, comparison, fleet or history.
#include <filesystem>
#include <map>

#include "command.hpp"
#include "console.hpp"
#include "driver/documents/documents.hpp"
#include "driver/judge/run_times.hpp"
#include "driver/report/render.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// `--format`; else what the output's extension asks for; else the table.
Format chosen_format(const Arguments& arguments) {
  if (const auto name = arguments.value("--format")) {
    if (folded(*name) == "md") return Format::markdown;
    return at_place("--format", [&] { return parse_name<Format>("format", *name); });
  }
  const std::filesystem::path output = arguments.value("--output").value_or("");
  const std::string extension = folded(output.extension().string());
  if (extension == ".json") {
    throw InputError("-o: several formats are JSON. Choose --format gbench, bmf or github-action");
  }
  const std::map<std::string, Format> formats{{".html", Format::html},
                                              {".md", Format::markdown},
                                              {".csv", Format::csv},
                                              {".xml", Format::junit}};
  return formats.contains(extension) ? formats.at(extension) : Format::table;
}

Rendering render_file(const std::string& file, Format format, const TerminalStyle& style) {
  Document document = read_document(file);
  if (Report* report = std::get_if<Report>(&document)) add_missing_intervals(*report);
  return std::visit([&](const auto& subject) { return render(subject, format, style); }, document);
}

Versus read_versus(const Arguments& arguments) {
  std::vector<NamedReport> reports;
  for (const std::string& file : arguments.values("FILE"))
    reports.push_back({file, read_report(file)});
  return *arguments.parsed("--versus", [&](const std::string& text) {
    const std::size_t mark = text.find('=');
    if (mark == std::string::npos) {
      throw InputError("expected KEY=VALUE, as in backend=serial, but got " + in_quotes(text));
    }
    return versus_of(reports, std::string(trimmed(text.substr(0, mark))),
                     std::string(trimmed(text.substr(mark + 1))));
  });
}

ExitCode render_stored(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::vector<std::string> files = arguments.values("FILE");
  if (files.empty())
    throw InputError("report needs a FILE: the JSON that another subcommand wrote");
  if (files.size() > 1 && !arguments.has("--versus")) {
    throw InputError(in_quotes(files[1]) +
                     " is one argument too many: only --versus takes several");
  }
  const Destination destination(arguments.value("--output"));
  for (const std::string& file : files) destination.protect(file);
  const TerminalStyle style = destination.is_file() ? TerminalStyle{} : terminal_style(1);
  const Rendering rendering = arguments.has("--versus")
                                  ? render(read_versus(arguments), format, style)
                                  : render_file(files.front(), format, style);
  destination.write(rendering.text);
  for (const std::string& warning : rendering.warnings) note("warning: " + warning);
  return ExitCode::ok;
}

}  // namespace

Command report_command() {
  const auto formats = enum_names(Format{});
  const std::vector<std::string> choices(formats.begin(), formats.end());
  return {
      "report",
      "Render a stored report, comparison, fleet or history",
      {{"FILE", "", "The JSON that another subcommand wrote, or - for standard input", Arity::many},
       {"--versus", "KEY=VALUE",
        "Ratios to this baseline, along an axis, parameter or tag; takes several reports"},
       {"--format", "F", joined(choices) + " (default: by the extension of -o, else table)",
        Arity::once, choices},
       output_option("Write the rendering here instead of to standard output")},
      {{"Plots and a sortable table, in one file", "report run.json --format html -o run.html"},
       {"A gate's verdict for a CI server", "report comparison.json --format junit -o junit.xml"},
       {"A row for each case, for a spreadsheet", "report run.json -o run.csv"},
       {"Each backend against one", "report run.json --versus backend=serial"}},
      render_stored};
}

}  // namespace gpukit
