// The ratios of `report --versus`, for each of the renderers.
#pragma once

#include <string>

#include "driver/judge/versus.hpp"
#include "driver/report/description.hpp"
#include "gpukit/io/json_writer.hpp"

namespace gpukit {

Description describe(const Versus& versus, Detail detail);

/// Adds `forest` to the open object.
void write_plot_data(JsonWriter& json, const Versus& versus);

/// A row for each case, and one for each geometric mean.
std::string csv_text(const Versus& versus);

}  // namespace gpukit
