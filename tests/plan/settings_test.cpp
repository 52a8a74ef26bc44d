// The table of settings, and the schema and manual that must agree with it.
#include <algorithm>

#include "planning.hpp"

namespace gpukit {
namespace {

/// The value under the setting's key, as the resolved config holds it.
std::string written(const Setting& setting, const Settings& settings) {
  JsonWriter json;
  json.begin_object();
  setting.field.write(json, setting.key, settings);
  return json.take();
}

Settings settings_from(const std::vector<GivenSetting>& layer) {
  Settings settings;
  apply_settings(settings, layer);
  return settings;
}

}  // namespace

TEST_CASE("the schema has each setting of the table, with its help and its default") {
  const JsonDocument schema(contents_of(GPUKIT_SOURCE_DIR "/configs/schemas/config.json"),
                            "schema");
  const JsonObject properties(JsonObject(schema.root()).at("properties"));
  const std::vector<std::string> other_keys{"$schema", "schema_version", "description",
                                            "suite",   "cases",          "defaults"};
  CHECK(properties.members().size() == setting_table().size() + other_keys.size());
  for (const Setting& setting : setting_table()) {
    CAPTURE(setting.key);
    const JsonObject property(properties.at(setting.key));
    CHECK(property.at("description").text() == std::string(setting.help) + ".");
    const JsonDocument usual(written(setting, {}), "default");
    const auto spelt = [](const std::optional<JsonValue>& value) -> std::string {
      if (!value) return "none";
      return value->is_object() ? std::to_string(JsonObject(*value).members().size()) + " keys"
                                : value->text();
    };
    CHECK(spelt(property.find("default")) == spelt(JsonObject(usual.root()).find(setting.key)));
  }
}

TEST_CASE("the manual has each setting's key, flag and default in one row") {
  const auto lines = split(contents_of(GPUKIT_SOURCE_DIR "/docs/config-and-report.md"), '\n');
  for (const Setting& setting : setting_table()) {
    CAPTURE(setting.key);
    const auto row = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
      return line.starts_with("| `" + std::string(setting.key) + "`");
    });
    REQUIRE(row != lines.end());
    const std::vector<std::string> cells = split(*row, '|');
    CHECK(cells.at(1).find(setting.flag) != std::string::npos);
    CHECK(cells.at(2).starts_with(setting.field.text({})));
  }
}

TEST_CASE("each flag sets its own key and no other, and the resolved config reads back the same") {
  const std::map<std::string_view, std::string> samples{
      {"N", "7"}, {"TIME", "7ms"}, {"PERCENT", "7%"}, {"KEY=VALUE", "a=b"}, {"", "true"}};
  for (const Setting& setting : setting_table()) {
    if (setting.flag.empty()) continue;
    CAPTURE(setting.flag);
    const Settings by_flag = settings_from(
        settings_in(Flags{{std::string(setting.flag), {samples.at(setting.field.placeholder)}}}));
    for (const Setting& other : setting_table()) {
      CHECK((written(other, by_flag) != written(other, {})) == (&other == &setting));
    }
    const JsonDocument config(written(setting, by_flag), "config");
    const Settings by_config = settings_from(settings_in(JsonObject(config.root())));
    CHECK(written(setting, by_config) == written(setting, by_flag));
  }
}

}  // namespace gpukit
