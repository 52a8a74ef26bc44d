// Settings from a config and from flags, and back into a config.
#pragma once

#include <string>
#include <vector>

#include "gpukit/io/json.hpp"
#include "gpukit/io/json_writer.hpp"
#include "gpukit/plan/selection.hpp"

namespace gpukit {

/// The keys of a config that hold settings.
std::vector<std::string> setting_keys();

void apply_settings(Settings& settings, const JsonObject& config);
void apply_settings(Settings& settings, const Selection& flags);

/// Writes every setting into the open object.
void write_settings(JsonWriter& json, const Settings& settings);

}  // namespace gpukit
