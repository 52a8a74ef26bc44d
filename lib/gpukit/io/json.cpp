// Reads JSON as people save it. Every value knows its place, and every error names it.
#include "gpukit/io/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t longest_key_shown = 40;

[[noreturn]] void refuse_duplicate(const JsonObject::Member& member) {
  member.key.fail("duplicate key " + in_quotes(member.name) + "; keep only one");
}

/// `name:line:column`, in characters from 1.
std::string text_position(std::string_view text, std::size_t offset, const std::string& name) {
  std::size_t line = 1;
  std::size_t start = 0;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n")) {
      ++line;
      start = at + 1;
    }
  }
  return fmt::format("{}:{}:{}", name, line, 1 + text_width(text.substr(start, offset - start)));
}

}  // namespace

void JsonValue::require_object() const {
  if (is_object()) return;
  fail("expected an object in braces, but found " + (is_array() ? "a list" : in_quotes(source())));
}

bool JsonValue::is_null() const { return same_name(source(), "null"); }

bool JsonValue::is_missing() const {
  if (source().size() > 4) return false;
  return is_null() || same_name(source(), "nan") || same_name(source(), "-nan");
}

bool JsonValue::is_infinite() const {
  const char last = source().back();
  return (last < '0' || last > '9') && folded(text()).ends_with("infinity");
}

std::string JsonValue::text() const {
  if (is_string()) {
    const std::string_view inside = source().substr(1, source().size() - 2);
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '\\'; };
    if (std::all_of(inside.begin(), inside.end(), is_plain)) return std::string(inside);
    std::string content = unescaped();
    if (!is_utf8(content)) fail("this text is not UTF-8; save the file as UTF-8 or UTF-16");
    return content;
  }
  if (is_object()) fail("expected a single value, but found an object");
  if (is_array()) fail("expected a single value, but found a list");
  if (is_null()) fail("expected a value, but found null");
  return std::string(source());
}

double JsonValue::real() const {
  // Most of a report is samples, so the common spelling gets a path without a copy.
  const std::string_view word = source();
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc() && std::isfinite(value)) return value;
  return parse(parse_real);
}

std::int64_t JsonValue::integer(std::int64_t min, std::int64_t max) const {
  return parse([&](std::string_view word) { return parse_integer(word, min, max); });
}

std::vector<JsonValue> JsonValue::children() const {
  const std::vector<JsonNode>& nodes = document_->nodes_;
  std::size_t count = 0;
  for (std::uint32_t at = node_ + 1; at < nodes[node_].next; at = nodes[at].next) ++count;
  std::vector<JsonValue> values(count, *this);
  std::uint32_t at = node_ + 1;
  for (JsonValue& value : values) value.node_ = std::exchange(at, nodes[at].next);
  return values;
}

std::vector<JsonValue> JsonValue::items() const {
  return is_array() ? children() : std::vector<JsonValue>{*this};
}

/// Found by walking down from the root, so that only a failure pays for it.
std::string JsonValue::path() const {
  std::string path;
  for (JsonValue parent = document_->root(); parent.node_ != node_;) {
    const std::vector<JsonValue> values = parent.children();
    std::size_t i = 0;
    while (document_->nodes_[values[i].node_].next <= node_) ++i;
    if (parent.is_array()) {
      path += fmt::format("[{}]", i);
    } else if (i % 2 == 1) {
      const std::string_view key = values[i - 1].source();
      if (!path.empty()) path += '.';
      path += printable(key.substr(1, std::min(key.size() - 2, longest_key_shown)));
    }
    parent = values[i];
  }
  return path;
}

void JsonValue::fail(std::string_view problem) const {
  const std::string position =
      text_position(document_->text_, document_->nodes_[node_].begin, document_->name_);
  const std::string keys = path();
  throw InputError(fmt::format("{}: {}{}{}", position, keys, keys.empty() ? "" : ": ", problem));
}

JsonObject::JsonObject(const JsonValue& value) : value_(value) {
  value.require_object();
  const std::vector<JsonValue> values = value.children();
  members_.reserve(values.size() / 2);
  for (std::size_t i = 0; i < values.size(); i += 2) {
    std::string name = values[i].text();
    if (const std::string_view bare = trimmed(name); bare.size() < name.size()) {
      name = std::string(bare);
    }
    members_.push_back({std::move(name), values[i], values[i + 1]});
  }
}

std::optional<JsonValue> JsonObject::find(std::string_view name) const {
  const Member* match = nullptr;
  for (const Member& member : members_) {
    if (member.name.size() != name.size() || !same_name(member.name, name)) continue;
    if (match != nullptr) refuse_duplicate(member);
    match = &member;
  }
  if (match == nullptr || match->value.is_missing()) return std::nullopt;
  return match->value;
}

JsonValue JsonObject::at(std::string_view name) const {
  if (const auto value = find(name)) return *value;
  value_.fail("the key " + in_quotes(name) + (has(name) ? " needs a value" : " is missing"));
}

bool JsonObject::has(std::string_view name) const {
  return std::any_of(members_.begin(), members_.end(),
                     [&](const Member& member) { return same_name(member.name, name); });
}

void JsonObject::check_keys(const std::vector<std::string>& accepted) const {
  std::vector<bool> seen(accepted.size());
  for (const Member& member : members_) {
    const std::size_t index =
        member.key.parse([&](std::string_view key) { return index_of_name("key", key, accepted); });
    if (seen[index]) refuse_duplicate(member);
    seen[index] = true;
    if (member.value.is_missing()) {
      member.value.fail(in_quotes(member.value.source()) +
                        " is no value; give one, or leave the key out");
    }
  }
}

void JsonObject::refuse_duplicate_keys() const {
  std::set<std::string_view> seen;
  for (const Member& member : members_) {
    if (!seen.insert(member.name).second) refuse_duplicate(member);
  }
}

void check_schema_version(const JsonValue& version, int newest) {
  const std::int64_t number = version.integer(1, std::numeric_limits<int>::max());
  if (number > newest) {
    version.fail(fmt::format(
        "version {} is newer than this gpukit-bench, which reads version {}; use a newer one",
        number, newest));
  }
}

}  // namespace gpukit
