// Builds strict JSON with nlohmann/json, which is slow to compile and so stays out of this header.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gpukit {

struct JsonStorage;

/// A finished JSON value, at first an empty object. Copies share it.
class JsonTree {
 public:
  /// The outer `levels` of containers get a line for each member, and deeper ones stay on one line.
  /// Bytes that are not UTF-8 become U+FFFD. It ends in a newline unless `levels` is 0.
  [[nodiscard]] std::string text(std::size_t levels = 0) const;

 private:
  friend class JsonWriter;
  std::shared_ptr<const JsonStorage> storage_;
};

class JsonWriter {
 public:
  /// `levels` is for `take`, as in `JsonTree::text`.
  explicit JsonWriter(std::size_t levels = 0);

  void begin_object();
  void end_object();
  void begin_array();
  void end_array() { end_object(); }
  JsonWriter& key(std::string_view name);

  void string(std::string_view text);
  /// NaN and the infinities become null.
  void real(double value);
  void integer(std::int64_t value);
  void natural(std::uint64_t value);
  void boolean(bool value);
  void null();
  void tree(const JsonTree& value);

  /// Either ends the writing, and closes whatever is still open.
  JsonTree finish();
  std::string take() { return finish().text(levels_); }

 private:
  std::shared_ptr<JsonStorage> storage_;
  std::size_t levels_;
};

}  // namespace gpukit
