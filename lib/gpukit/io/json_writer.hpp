// Builds strict JSON with nlohmann/json, which is slow to compile and so stays out of this header.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gpukit {

/// Copies share what was written. At first that is an empty object.
class JsonWriter {
 public:
  JsonWriter() : JsonWriter(0) {}
  /// The outer `levels` of containers get a line for each member, and deeper ones stay on one line.
  explicit JsonWriter(std::size_t levels);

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
  void tree(const JsonWriter& written);

  /// Closes whatever is still open. Bytes that are not UTF-8 become U+FFFD. It ends in a newline
  /// unless `levels` is 0.
  [[nodiscard]] std::string take() const;

 private:
  struct Storage;
  std::shared_ptr<Storage> storage_;
  std::size_t levels_;
};

}  // namespace gpukit
