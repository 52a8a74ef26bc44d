// Writes strict JSON as a stream, with no tree in between.
#include "gpukit/io/json_writer.hpp"

#include <cmath>
#include <utility>

#include "gpukit/io/json_string.hpp"
#include "gpukit/io/numbers.hpp"

namespace gpukit {

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name);
  text_ += levels_ > 0 ? ": " : ":";
  after_key_ = true;
  return *this;
}

void JsonWriter::string(std::string_view text) {
  separate();
  append_json_string(text_, text);
}

void JsonWriter::real(double value) { raw(std::isfinite(value) ? number_text(value) : "null"); }

void JsonWriter::integer(std::int64_t value) { raw(std::to_string(value)); }

void JsonWriter::raw(std::string_view json) {
  separate();
  text_ += json;
}

std::string JsonWriter::take() {
  if (levels_ > 0) text_ += '\n';
  return std::move(text_);
}

void JsonWriter::open(char bracket) {
  separate();
  text_ += bracket;
  ++depth_;
  first_ = true;
}

void JsonWriter::close(char bracket) {
  if (!first_ && depth_ <= levels_) break_line(depth_ - 1);
  text_ += bracket;
  --depth_;
  first_ = false;
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false)) return;
  if (!first_) text_ += ',';
  if (depth_ > 0 && depth_ <= levels_) {
    break_line(depth_);
  } else if (!first_ && levels_ > 0) {
    text_ += ' ';
  }
  first_ = false;
}

void JsonWriter::break_line(std::size_t depth) {
  text_ += '\n';
  text_.append(2 * depth, ' ');
}

}  // namespace gpukit
