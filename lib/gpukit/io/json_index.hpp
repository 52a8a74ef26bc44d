// Finds where each value of a JSON text starts and ends, in one pass.
//
// nlohmann/json's parser keeps no positions, refuses trailing commas and NaN, and drops duplicate
// keys, and all four matter for files that people write. An index also converts only what is read.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpukit {

inline constexpr int max_json_nesting = 64;

/// A value or a key. Its members follow it in the index, each key just before its value.
struct JsonNode {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t next;  ///< The first node that is not inside this one.
};

/// Takes comments, trailing commas, NaN and Infinity too. Throws `InputError`, starting with
/// `name`.
std::vector<JsonNode> index_json(std::string_view text, const std::string& name);

/// `name:line:column`, in characters from 1.
std::string text_position(std::string_view text, std::size_t offset, const std::string& name);

}  // namespace gpukit
