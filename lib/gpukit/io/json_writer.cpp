// Builds strict JSON with nlohmann/json.
#include "gpukit/io/json_writer.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

namespace gpukit {

using Json = nlohmann::ordered_json;

struct JsonWriter::Storage {
  Json root = Json::object();
  std::vector<Json*> open;  ///< Only the innermost grows, so none of these moves.
  std::string key;

  Json& add(Json value) {
    if (open.empty()) return root = std::move(value);
    if (open.back()->is_array()) return open.back()->emplace_back(std::move(value));
    // `emplace` would search the earlier keys, and an export has a key for each case.
    return open.back()->get_ref<Json::object_t&>().emplace_back(key, std::move(value)).second;
  }
};

namespace {

/// `dump` indents every level or none, and a line for each sample would double a report's size.
void append_lines(std::string& text, const Json& value, std::size_t levels, std::size_t indent) {
  if (levels == 0 || !value.is_structured() || value.empty()) {
    text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
    return;
  }
  text += value.is_array() ? '[' : '{';
  for (auto member = value.begin(); member != value.end(); ++member) {
    text.append(member == value.begin() ? "\n" : ",\n").append(indent + 2, ' ');
    if (value.is_object()) {
      append_lines(text, member.key(), 0, 0);
      text += ": ";
    }
    append_lines(text, *member, levels - 1, indent + 2);
  }
  text.append("\n").append(indent, ' ') += value.is_array() ? ']' : '}';
}

}  // namespace

std::string JsonWriter::take() const {
  std::string text;
  append_lines(text, storage_->root, levels_, 0);
  if (levels_ > 0) text += '\n';
  return text;
}

JsonWriter::JsonWriter(std::size_t levels)
    : storage_(std::make_shared<Storage>()), levels_(levels) {}

void JsonWriter::begin_object() { storage_->open.push_back(&storage_->add(Json::object())); }
void JsonWriter::begin_array() { storage_->open.push_back(&storage_->add(Json::array())); }
void JsonWriter::end_object() { storage_->open.pop_back(); }

JsonWriter& JsonWriter::key(std::string_view name) {
  storage_->key = name;
  return *this;
}

void JsonWriter::real(double value) {
  // Without `.0`, so that a script which takes a whole number for an integer keeps working.
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  storage_->add(is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value));
}

void JsonWriter::string(std::string_view text) { storage_->add(text); }
void JsonWriter::integer(std::int64_t value) { storage_->add(value); }
void JsonWriter::natural(std::uint64_t value) { storage_->add(value); }
void JsonWriter::boolean(bool value) { storage_->add(value); }
void JsonWriter::null() { storage_->add(nullptr); }
void JsonWriter::tree(const JsonWriter& written) { storage_->add(written.storage_->root); }

}  // namespace gpukit
