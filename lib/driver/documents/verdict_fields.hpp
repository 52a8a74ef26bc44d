// What the JSON of comparisons, fleets and histories shares. Private to this folder.
#pragma once

#include "driver/documents/comparison.hpp"
#include "gpukit/protocol/message_fields.hpp"

namespace gpukit {

void describe(const auto& field, Is<EnvironmentDifference> auto& difference) {
  field.required("field", difference.field);
  field("old", difference.old_value);
  field("new", difference.new_value);
}

template <class T>
std::string versioned_json(const T& document, int version) {
  JsonWriter json(2);
  json.begin_object();
  json.key("schema_version").integer(version);
  describe(FieldWriter{json}, document);
  json.end_object();
  return json.take();
}

template <class T>
T from_versioned_json(const JsonValue& json, int version) {
  check_schema_version(JsonObject(json).at("schema_version"), version);
  T document;
  read_json(json, document);
  return document;
}

}  // namespace gpukit
