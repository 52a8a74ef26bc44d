// `report`: renders a stored run, comparison or fleet.
#include <filesystem>
#include <map>

#include "command.hpp"
#include "console.hpp"
#include "gpukit/documents/documents.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/report/render.hpp"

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

ExitCode render_stored(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const std::string file = *arguments.value("FILE");
  const Destination destination(arguments.value("--output"));
  destination.protect(file);
  const TerminalStyle style = destination.is_file() ? TerminalStyle{} : terminal_style(1);
  const Rendering rendering = std::visit(
      [&](const auto& subject) { return render(subject, format, style); }, read_document(file));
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
      "Render a stored report, comparison or fleet",
      {{"FILE", "", "The JSON that another subcommand wrote, or - for standard input"},
       {"--format", "F", joined(choices) + " (default: by the extension of -o, else table)",
        Arity::once, choices},
       output_option("Write the rendering here instead of to standard output")},
      {{"Plots and a sortable table, in one file", "report run.json --format html -o run.html"},
       {"A gate's verdict for a CI server", "report comparison.json --format junit -o junit.xml"},
       {"A row for each case, for a spreadsheet", "report run.json -o run.csv"}},
      render_stored};
}

}  // namespace gpukit
