// JSON's string literals. Plain ASCII is copied, and nlohmann/json does the rest.
#include "gpukit/io/json_string.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

}  // namespace

std::string decode_json_string(std::string_view literal) {
  const std::string_view content = literal.substr(1, literal.size() - 2);
  if (needs_no_escape(content)) return std::string(content);
  try {
    return nlohmann::ordered_json::parse(literal.begin(), literal.end()).get<std::string>();
  } catch (const nlohmann::ordered_json::exception& error) {
    const std::string_view cause = error.what();
    if (cause.find("ill-formed UTF-8") != std::string_view::npos) {
      throw InputError("this text is not UTF-8; save the file as UTF-8 or UTF-16");
    }
    if (cause.find("control character") != std::string_view::npos) {
      throw InputError("this text holds a tab or other control character; remove or escape it");
    }
    throw InputError("this text has an invalid escape; write a backslash as \\\\");
  }
}

}  // namespace gpukit
