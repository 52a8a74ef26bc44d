// A value as the user gave it, with the flag or the place in a config that it came from.
#include "driver/plan/given.hpp"

#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {

Given Given::part(std::string text) const {
  Given other(flag_, std::move(text));
  other.json_ = json_;
  return other;
}

std::vector<Given> Given::list() const {
  std::vector<std::string> pieces = split(text_, ',');
  if (pieces.size() > 1 && pieces.back().empty()) pieces.pop_back();
  std::vector<Given> values;
  for (std::string& piece : pieces) {
    if (piece.empty()) fail("a value is missing in " + in_quotes(text_));
    values.push_back(part(std::move(piece)));
  }
  return values;
}

std::string Given::one_of(std::string_view noun, const std::vector<std::string>& accepted) const {
  return accepted[parse(
      [&](std::string_view name) { return index_of_name(noun, name, accepted); })];
}

void Given::fail(std::string_view problem) const {
  if (json_) json_->fail(problem);
  throw InputError(flag_ + ": " + std::string(problem));
}

std::vector<Given> given_by_flag(const Flags& flags, const std::string& flag) {
  if (!flags.contains(flag)) return {};
  return mapped(flags.at(flag), [&](const std::string& use) { return Given(flag, use); });
}

std::vector<Given> given_in_json(const JsonValue& json) {
  if (json.items().empty()) json.fail("the list is empty; give a value, or leave the key out");
  return mapped(json.items(), [](const JsonValue& item) { return Given(item); });
}

std::vector<Given> listed(const std::vector<Given>& values) {
  std::vector<Given> pieces;
  for (const Given& value : values) {
    for (Given& piece : value.list()) pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace gpukit
