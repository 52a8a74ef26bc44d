// The writers that `render` chooses from.
#pragma once

#include <string>

#include "driver/report/description.hpp"
#include "gpukit/io/json_writer.hpp"

namespace gpukit {

struct Rendering {
  std::string text;
  std::vector<std::string> warnings = {};  ///< What the format had to leave out.
};

/// The verdict first, and always within the 1 MiB of a GitHub step summary.
std::string markdown_text(const Description& description);

/// One file that needs no network. `plots` is an open object that holds the plots' data.
std::string html_page(const Description& description, JsonWriter& plots);

/// Each adds its members to that object: `points` and `caches` for a run, `forest` for the others.
void write_plot_data(JsonWriter& json, const Report& report);
void write_plot_data(JsonWriter& json, const Comparison& comparison);
void write_plot_data(JsonWriter& json, const Fleet& fleet);

/// RFC 4180, with a row for each case, or for each finding and healthy member of a fleet.
std::string csv_text(const Report& report);
std::string csv_text(const Comparison& comparison);
std::string csv_text(const Fleet& fleet);

/// Holds a failure or an error exactly when the exit code is not 0.
std::string junit_xml(const Report& report);
std::string junit_xml(const Comparison& comparison);
std::string junit_xml(const Fleet& fleet);

/// These hold only the cases that were timed, and warn of the others.
Rendering gbench_json(const Report& report);
Rendering bmf_json(const Report& report);
Rendering github_action_json(const Report& report);

}  // namespace gpukit
