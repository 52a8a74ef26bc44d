// Reads and writes the values that have no fields.
#include "gpukit/protocol/codec.hpp"

#include <cmath>

#include "gpukit/io/numbers.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {

void write_json(JsonWriter& json, const ParamValue& value) {
  const double* real = std::get_if<double>(&value);
  if (real != nullptr && !std::isfinite(*real)) {
    json.string(to_text(value));
  } else {
    std::visit([&](const auto& held) { write_json(json, held); }, normalized(value));
  }
}

void read_json(const JsonValue& json, bool& value) { value = json.parse(parse_boolean); }

void read_json(const JsonValue& json, int& value) {
  value = static_cast<int>(json.integer(0, std::numeric_limits<int>::max()));
}

void read_json(const JsonValue& json, std::int64_t& value) {
  value = json.parse([](std::string_view text) { return parse_integer(text); });
}

void read_json(const JsonValue& json, std::uint64_t& value) { value = json.parse(parse_unsigned); }
void read_json(const JsonValue& json, double& value) { value = json.real(); }
void read_json(const JsonValue& json, std::string& value) { value = json.text(); }
void read_json(const JsonValue& json, DType& value) { value = json.parse(parse_dtype); }

void read_json(const JsonValue& json, ExitCode& value) {
  value = static_cast<ExitCode>(json.integer(0, static_cast<int>(ExitCode::incomplete)));
}

void read_json(const JsonValue& json, ParamValue& value) {
  ParamInfo param;
  const std::string text = json.text();
  if (json.is_string()) {
    value = text;
    return;
  }
  param.kind = split_unit(text).number.empty() ? ParamKind::boolean : ParamKind::real;
  value = json.parse([&](std::string_view word) { return parse_param(word, param); });
}

void read_json(const JsonValue& json, Variant& value) {
  value = json.parse([](std::string_view name) { return variant_named(folded(name)); });
}

}  // namespace gpukit
