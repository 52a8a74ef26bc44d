// The parts of a case as people spell them. Each parser throws `InputError`, without a place.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpukit/protocol/catalogue.hpp"

namespace gpukit {

/// `f32`, and also `float`, `float32`, `double`, `int64` and their like.
DType parse_dtype(std::string_view text);

/// `1000`, `1e6`, `2^20`, `2^10-1`.
std::int64_t parse_extent(std::string_view text);

/// Extents joined by `x`, up to `max_rank` of them.
std::vector<std::int64_t> parse_extents(std::string_view text);

/// Refuses a shape whose size in bytes passes 63 bits, even where one extent of 0 hides that.
void check_byte_size(const std::vector<std::int64_t>& shape, DType dtype);

inline constexpr int max_threads = 65536;

/// A value of the parameter's kind and within its bounds, or one of its words. A path is kept as it
/// is, spaces and all.
ParamValue parse_param(std::string_view text, const ParamInfo& param);

/// One of `offered`, or `plain` or `tuned`, which are known even where no workload has them.
Variant parse_variant(std::string_view text, std::vector<Variant> offered);

/// The ends of `FIRST..LAST`, or nothing if the text is not a range.
std::optional<std::pair<std::string, std::string>> split_range(std::string_view text);

/// With a whole number held as an integer.
ParamValue normalized(ParamValue value);

const ParamInfo* find_param(const WorkloadInfo& workload, std::string_view name);

/// The two sides of `KEY=VALUE`, trimmed.
std::pair<std::string, std::string> split_assignment(std::string_view text);

/// Whether `/key=value` in a case id sets an axis, and not a parameter.
bool is_axis_key(std::string_view key);

/// A case id taken apart, but not yet understood.
struct CaseIdParts {
  std::string workload;
  std::string backend;
  std::string dtype;
  std::string shape;
  std::string variant;
  std::vector<std::pair<std::string, std::string>> options;  ///< Keys are in lower case.
};
CaseIdParts split_case_id(std::string_view id);

/// A path stands in a case id as in a URL, `data%2Fa.npy`, so that an id is one word, whose only
/// slashes, commas and stars are its own.
std::string escaped_path(std::string_view path);
std::string unescaped_path(std::string_view text);

/// The id with `_` for `/`. One too long for a file system is cut, and ends in a hash of the whole.
std::string case_folder_name(std::string id);

}  // namespace gpukit
