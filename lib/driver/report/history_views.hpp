// A history, for each of the renderers.
#pragma once

#include <string>

#include "driver/documents/history.hpp"
#include "driver/report/description.hpp"
#include "gpukit/io/json_writer.hpp"

namespace gpukit {

Description describe(const History& history, Detail detail);

/// Adds `timeline` to the open object.
void write_plot_data(JsonWriter& json, const History& history);

/// A row for each change.
std::string csv_text(const History& history);

/// A test for each case of the recent runs.
std::string junit_xml(const History& history);

/// The executable and its configuration.
std::string program_label(const Track& track);

/// `+12.3%`, or `15.2x` from twice the time on.
std::string shift_text(double ratio);

/// The place on the page that shows one of the history's changes on its timeline.
std::string change_link(const Change& change, const History& history);

/// `fails`, `holds`, `undone` and so on.
const char* state_text(const Change& change);

Tone tone_of(const Change& change);
Remark change_failure(const Change& change, const History& history);
Remark lapse_remark(const Lapse& lapse);

}  // namespace gpukit
