// Reads and writes an `--expect` file.
#include "driver/documents/floors.hpp"

#include <utility>

#include "gpukit/io/input.hpp"
#include "gpukit/io/json.hpp"
#include "gpukit/io/json_writer.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/codec.hpp"

namespace gpukit {
namespace {

constexpr int expectations_schema_version = 1;

double parse_ceiling_fraction(std::string_view text) {
  const double fraction = parse_fraction(text, 1);
  if (fraction == 0) throw InputError("a floor of 0 can never be missed; write one above 0");
  return fraction;
}

void add_floors(const JsonValue& json, std::vector<Floor>& floors) {
  const JsonObject object(json);
  object.check_keys({"cases", "bytes_per_second", "ceiling_fraction", "exact", "allow_unchecked",
                     "inputs_digest", "description"});
  Floor floor;
  const FieldReader field{object};
  field("exact", floor.exact);
  field("allow_unchecked", floor.allow_unchecked);
  field("inputs_digest", floor.inputs);
  if (const auto rate = object.find("bytes_per_second")) {
    floor.bytes_per_second = rate->parse(parse_bytes_per_second);
  }
  if (const auto fraction = object.find("ceiling_fraction")) {
    floor.ceiling_fraction = fraction->parse(parse_ceiling_fraction);
  }
  if (!floor.bytes_per_second && !floor.ceiling_fraction) {
    json.fail("a floor needs 'bytes_per_second', 'ceiling_fraction' or both");
  }
  const std::vector<JsonValue> globs = object.at("cases").items();
  if (globs.empty()) object.at("cases").fail("the list is empty; name a glob over case ids");
  for (const JsonValue& glob : globs) {
    floor.cases = trimmed(glob.text());
    if (floor.cases.empty()) glob.fail("the glob is empty; '*' matches every case");
    floors.push_back(floor);
  }
}

}  // namespace

std::vector<Floor> parse_expectations(std::string text, const std::string& name) {
  const JsonDocument document(std::move(text), name);
  const JsonObject object(document.root());
  if (const auto version = object.find("schema_version")) {
    check_schema_version(*version, expectations_schema_version);
  }
  object.check_keys({"floors", "description", "schema_version", "$schema"});
  std::vector<Floor> floors;
  for (const JsonValue& item : object.at("floors").items()) add_floors(item, floors);
  if (floors.empty()) object.at("floors").fail("the list is empty, so nothing would be checked");
  return floors;
}

std::vector<Floor> read_expectations(const std::string& path) {
  return parse_expectations(read_input(path, expectations_limit), input_name(path));
}

std::string to_json(const std::vector<Floor>& floors, const std::string& description) {
  JsonWriter json(2);
  json.begin_object();
  json.key("schema_version").integer(expectations_schema_version);
  json.key("description").string(description);
  json.key("floors").begin_array();
  for (const Floor& floor : floors) {
    json.begin_object();
    json.key("cases").string(floor.cases);
    if (floor.bytes_per_second) json.key("bytes_per_second").real(*floor.bytes_per_second);
    if (floor.ceiling_fraction) json.key("ceiling_fraction").real(*floor.ceiling_fraction);
    const FieldWriter field{json};
    if (floor.exact) field("exact", floor.exact);
    if (floor.allow_unchecked) field("allow_unchecked", floor.allow_unchecked);
    if (!floor.inputs.empty()) field("inputs_digest", floor.inputs);
    json.end_object();
  }
  return json.take();
}

}  // namespace gpukit
