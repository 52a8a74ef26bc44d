// JSON's string literals: escapes, surrogate pairs and the validity of UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace gpukit {

/// The text that a literal, quotes included, stands for. Throws `InputError`.
std::string decode_json_string(std::string_view literal);

}  // namespace gpukit
