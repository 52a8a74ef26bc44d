// The figures that the HTML report plots, as the JSON that its scripts read.
#pragma once

#include "gpukit/io/json_writer.hpp"
#include "gpukit/report/description.hpp"

namespace gpukit {

/// Each adds its members to the open object: `points` and `caches` for a run, `forest` for the
/// others.
void write_plot_data(JsonWriter& json, const Report& report);
void write_plot_data(JsonWriter& json, const Comparison& comparison);
void write_plot_data(JsonWriter& json, const Fleet& fleet);

}  // namespace gpukit
