// Writes strict JSON as a stream, with no tree in between.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpukit {

class JsonWriter {
 public:
  /// The outer `levels` of containers get a line for each member; deeper ones stay on one line.
  explicit JsonWriter(std::size_t levels = 0) : levels_(levels) {}

  void begin_object() { open('{'); }
  void end_object() { close('}'); }
  void begin_array() { open('['); }
  void end_array() { close(']'); }
  JsonWriter& key(std::string_view name);

  /// Bytes that are not UTF-8 become U+FFFD.
  void string(std::string_view text);
  /// NaN and the infinities become null.
  void real(double value);
  void integer(std::int64_t value);
  void boolean(bool value) { raw(value ? "true" : "false"); }
  void null() { raw("null"); }
  /// A value that is JSON already.
  void raw(std::string_view json);

  /// What was written. It ends in a newline unless it is all on one line.
  std::string take();

 private:
  void open(char bracket);
  void close(char bracket);
  void separate();
  void break_line(std::size_t depth);

  std::string text_;
  std::size_t levels_;
  std::size_t depth_ = 0;
  bool first_ = true;  ///< Nothing stands in the open container yet.
  bool after_key_ = false;
};

}  // namespace gpukit
