// Reads and writes any struct that lists its fields in a `describe` function.
//
// `describe(field, value)` calls `field(name, member)` for a member that a file may leave out, and
// `field.required(name, member)` for one that it may not. Unknown keys are passed over, so that a
// later version can add some. After reading, `settle(value, json)` refuses what makes no sense.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "gpukit/io/json.hpp"
#include "gpukit/io/json_writer.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/case.hpp"
#include "gpukit/protocol/exit_code.hpp"

namespace gpukit {

/// `T` or `const T`, so that one description serves both directions.
template <class Value, class T>
concept Is = std::same_as<std::remove_const_t<Value>, T>;

inline void write_json(JsonWriter& json, bool value) { json.boolean(value); }
inline void write_json(JsonWriter& json, int value) { json.integer(value); }
inline void write_json(JsonWriter& json, std::int64_t value) { json.integer(value); }
inline void write_json(JsonWriter& json, std::uint64_t value) { json.natural(value); }
inline void write_json(JsonWriter& json, double value) { json.real(value); }
inline void write_json(JsonWriter& json, const std::string& value) { json.string(value); }
inline void write_json(JsonWriter& json, ExitCode value) { json.integer(static_cast<int>(value)); }
void write_json(JsonWriter& json, const ParamValue& value);

void read_json(const JsonValue& json, bool& value);
void read_json(const JsonValue& json, int& value);
void read_json(const JsonValue& json, std::int64_t& value);
void read_json(const JsonValue& json, std::uint64_t& value);
void read_json(const JsonValue& json, double& value);
void read_json(const JsonValue& json, std::string& value);
void read_json(const JsonValue& json, ParamValue& value);
void read_json(const JsonValue& json, ExitCode& value);
void read_json(const JsonValue& json, DType& value);
void read_json(const JsonValue& json, Variant& value);

struct FieldWriter {
  JsonWriter& json;

  void operator()(std::string_view name, const auto& member) const {
    write_json(json.key(name), member);
  }
  void required(std::string_view name, const auto& member) const { (*this)(name, member); }
};

struct FieldReader {
  const JsonObject& object;

  void operator()(std::string_view name, auto& member) const {
    if (const auto json = object.find(name)) read_json(*json, member);
  }
  void required(std::string_view name, auto& member) const { read_json(object.at(name), member); }
};

template <class T>
void write_json(JsonWriter& json, const T& value) {
  if constexpr (NamedEnum<T>) {
    json.string(name_of(value));
  } else {
    json.begin_object();
    describe(FieldWriter{json}, value);
    json.end_object();
  }
}

template <class T>
void read_json(const JsonValue& json, T& value) {
  if constexpr (NamedEnum<T>) {
    value = json.parse([](std::string_view name) { return parse_name<T>("value", name); });
  } else {
    const JsonObject object(json);
    describe(FieldReader{object}, value);
    if constexpr (requires { settle(value, json); }) settle(value, json);
  }
}

template <class T>
void write_json(JsonWriter& json, const std::optional<T>& value) {
  if (value) {
    write_json(json, *value);
  } else {
    json.null();
  }
}

template <class T>
void read_json(const JsonValue& json, std::optional<T>& value) {
  read_json(json, value.emplace());
}

template <class T>
void write_json(JsonWriter& json, const std::vector<T>& values) {
  json.begin_array();
  for (const T& value : values) write_json(json, value);
  json.end_array();
}

template <class T>
void read_json(const JsonValue& json, std::vector<T>& values) {
  const std::vector<JsonValue> items = json.items();
  values = std::vector<T>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) read_json(items[i], values[i]);
}

template <class T>
void write_json(JsonWriter& json, const std::map<std::string, T>& values) {
  json.begin_object();
  for (const auto& [name, value] : values) write_json(json.key(name), value);
  json.end_object();
}

template <class T>
void read_json(const JsonValue& json, std::map<std::string, T>& values) {
  const JsonObject object(json);
  object.refuse_duplicate_keys();
  for (const JsonObject::Member& member : object.members()) {
    if (!member.value.is_missing()) read_json(member.value, values[member.name]);
  }
}

/// `levels` is as for `JsonWriter`.
std::string json_text(const auto& value, std::size_t levels = 0) {
  JsonWriter json(levels);
  write_json(json, value);
  return json.take();
}

}  // namespace gpukit
