// A value as the user gave it, with the flag or the place in a config that it came from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpukit/io/json.hpp"

namespace gpukit {

class Given {
 public:
  /// The document must outlive this.
  explicit Given(const JsonValue& json) : text_(json.text()), json_(json) {}
  Given(std::string flag, std::string text) : text_(std::move(text)), flag_(std::move(flag)) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  /// Other text, from the same place.
  [[nodiscard]] Given part(std::string text) const;

  /// The pieces between commas, trimmed. One comma at the end is passed over.
  [[nodiscard]] std::vector<Given> list() const;

  /// Which of `accepted` it names, as for `index_of_name`.
  std::string one_of(std::string_view noun, const std::vector<std::string>& accepted) const;

  /// Throws `InputError`, with the place in front.
  [[noreturn]] void fail(std::string_view problem) const;

  /// Calls `parser` on the text, and puts the place in front of its complaint.
  template <class Parser>
  auto parse(const Parser& parser) const {
    try {
      return parser(text_);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  std::string text_;
  std::string flag_;
  std::optional<JsonValue> json_;
};

/// The command line: the text of each use of each flag.
using Flags = std::map<std::string, std::vector<std::string>>;

/// One for each use of a flag.
std::vector<Given> given_by_flag(const Flags& flags, const std::string& flag);

/// One for a single value, or for each element of a list that is not empty.
std::vector<Given> given_in_json(const JsonValue& json);

/// The pieces of every value's comma list.
std::vector<Given> listed(const std::vector<Given>& values);

}  // namespace gpukit
