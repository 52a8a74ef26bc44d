// Reads JSON as people save it. Every value knows its place, and every error names it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpukit/core/error.hpp"

namespace gpukit {

class JsonDocument;

/// A value or a key. Its members follow it in the document's list, each key just before its value.
struct JsonNode {
  std::uint32_t begin;
  std::uint32_t end;   ///< Of an object or a list, only that of its opening bracket.
  std::uint32_t next;  ///< The first node that is not inside this one.
};

/// A view into a document. Whatever does not suit throws `InputError`.
class JsonValue {
 public:
  [[nodiscard]] bool is_object() const { return source().front() == '{'; }
  [[nodiscard]] bool is_array() const { return source().front() == '['; }
  [[nodiscard]] bool is_string() const { return source().front() == '"'; }
  [[nodiscard]] bool is_null() const;
  /// Null or NaN, which is how pandas saves a null.
  [[nodiscard]] bool is_missing() const;
  /// `Infinity` with any sign, which `real` refuses.
  [[nodiscard]] bool is_infinite() const;

  /// A string's content, or a number or boolean as it is spelt.
  [[nodiscard]] std::string text() const;
  /// These take the value in quotes too.
  [[nodiscard]] double real() const;
  [[nodiscard]] std::int64_t integer(std::int64_t min, std::int64_t max) const;

  /// Calls `check`, and puts this value's place in front of its complaint.
  template <class Check>
  auto blame(const Check& check) const {
    try {
      return check();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// Calls `parser` on the text, and takes the blame.
  template <class Parser>
  auto parse(const Parser& parser) const {
    const std::string content = text();
    return blame([&] { return parser(content); });
  }

  /// The elements of a list. Any other value stands for a list of itself.
  [[nodiscard]] std::vector<JsonValue> items() const;

  /// Calls `visit(key, value)` for each member of an object, with the key as it is spelt between
  /// its quotes. It copies nothing, unlike `JsonObject`, which matters for a million small objects.
  template <class Visit>
  void for_each_member(const Visit& visit) const;

  /// `config.json:4:14: cases[0].shape: PROBLEM`.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class JsonDocument;
  friend class JsonObject;

  JsonValue(const JsonDocument* document, std::uint32_t node) : document_(document), node_(node) {}

  [[nodiscard]] std::string_view source() const;
  [[nodiscard]] std::string unescaped() const;
  void require_object() const;
  [[nodiscard]] std::vector<JsonValue> children() const;
  [[nodiscard]] std::string path() const;

  const JsonDocument* document_;
  std::uint32_t node_;
};

/// The members of an object. Names match in any letter case, and without their stray spaces.
class JsonObject {
 public:
  struct Member {
    std::string name;  ///< Trimmed, but in its own letter case.
    JsonValue key;
    JsonValue value;
  };

  explicit JsonObject(const JsonValue& value);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }

  /// Nothing for a member that is absent or missing. A name that stands twice is an error.
  [[nodiscard]] std::optional<JsonValue> find(std::string_view name) const;
  [[nodiscard]] JsonValue at(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view name) const;

  /// For files that people write, where nothing may fall back silently: refuses unknown and
  /// duplicate keys, and values that are missing.
  void check_keys(const std::vector<std::string>& accepted) const;
  /// For objects whose names are the user's own, such as tags.
  void refuse_duplicate_keys() const;

 private:
  JsonValue value_;
  std::vector<Member> members_;
};

/// Holds the text that its values view, so it neither moves nor is copied.
class JsonDocument {
 public:
  /// `name` stands in messages. Throws `InputError`.
  JsonDocument(std::string bytes, std::string name);
  JsonDocument(const JsonDocument&) = delete;
  JsonDocument& operator=(const JsonDocument&) = delete;

  [[nodiscard]] JsonValue root() const { return {this, 0}; }

 private:
  friend class JsonValue;

  std::string name_;
  std::string text_;
  std::vector<JsonNode> nodes_;
};

inline std::string_view JsonValue::source() const {
  const JsonNode& node = document_->nodes_[node_];
  return {document_->text_.data() + node.begin, node.end - node.begin};
}

template <class Visit>
void JsonValue::for_each_member(const Visit& visit) const {
  require_object();
  const std::vector<JsonNode>& nodes = document_->nodes_;
  for (std::uint32_t at = node_ + 1; at < nodes[node_].next; at = nodes[at + 1].next) {
    const std::string_view key = JsonValue(document_, at).source();
    visit(std::string_view(key.data() + 1, key.size() - 2), JsonValue(document_, at + 1));
  }
}

/// Refuses a `schema_version` other than 1 to `newest`.
void check_schema_version(const JsonValue& version, int newest);

}  // namespace gpukit
