// The parts of a case as people spell them.
#include "gpukit/protocol/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "gpukit/core/limits.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::int64_t largest_extent = std::numeric_limits<std::int64_t>::max();

/// In the order of `DType`: the names of C, NumPy and CUDA.
constexpr auto dtype_aliases =
    names("float,float32,fp32,single", "double,float64,fp64", "int,int32,int32_t", "int64,int64_t",
          "int8,int8_t", "uint8,uint8_t", "int16,int16_t", "uint64,uint64_t",
          "complex128,complex<double>", "half,float16,fp16", "bfloat16", "uint16,uint16_t",
          "uint32,uint32_t", "complex64,complex<float>");
static_assert(dtype_aliases.size() == enum_names(DType{}).size());

std::int64_t parse_term(std::string_view text) {
  text = trimmed(text);
  if (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') {
    throw InputError(in_quotes(text) + " has a leading zero; write it without separators");
  }
  const double value = parse_real(text);
  if (value < 0) throw InputError(in_quotes(text) + " is negative; an extent is 0 or more");
  if (value >= 0x1p63) {
    throw InputError(in_quotes(text) + " is too large: its byte size overflows 63 bits");
  }
  return parse_integer(text);
}

ParamValue parse_numeric_param(std::string_view text, const ParamInfo& param) {
  const double real = param.kind == ParamKind::real && trimmed(text).ends_with('%')
                          ? parse_fraction(text)
                          : parse_real(text);
  if ((param.min && real < *param.min) || (param.max && real > *param.max)) {
    throw InputError(fmt::format("{} is out of range for {}. Accepted: {} to {}", in_quotes(text),
                                 param.name, param.min ? number_text(*param.min) : "any",
                                 param.max ? number_text(*param.max) : "any"));
  }
  // Digits alone are read exactly: a double would round an i64 near its limit.
  const bool all_digits = trimmed(text).find_first_not_of("+-0123456789") == std::string::npos;
  if (param.kind == ParamKind::integer || (all_digits && std::abs(real) <= 0x1p63)) {
    return parse_integer(text);
  }
  return normalized(real);
}

}  // namespace

DType parse_dtype(std::string_view text) {
  if (const auto exact = from_name<DType>(text)) return *exact;
  const std::string name = folded(text);
  for (const DType dtype : all_values<DType>()) {
    if (holds(split(dtype_aliases[static_cast<std::size_t>(dtype)], ','), name)) return dtype;
  }
  return parse_name<DType>("dtype", text);
}

std::int64_t parse_extent(std::string_view text) {
  const std::string bare = replaced(trimmed(text), "**", "^");
  const std::size_t sign = bare.find_last_of("+-");
  const std::size_t caret = bare.find('^');
  if (sign == std::string::npos || caret == std::string::npos || sign <= caret + 1) {
    return parse_term(bare);
  }
  const std::int64_t power = parse_term(bare.substr(0, sign));
  const bool adds = bare[sign] == '+';
  const std::int64_t offset =
      parse_integer(bare.substr(sign + 1), 0, adds ? largest_extent - power : power);
  return adds ? power + offset : power - offset;
}

std::vector<std::int64_t> parse_extents(std::string_view text) {
  const std::vector<std::string> pieces =
      split(replaced(replaced(text, "\xC3\x97", "x"), "X", "x"), 'x');
  if (pieces.size() > max_rank) {
    throw InputError(
        fmt::format("{} has rank {}; the highest is {}", in_quotes(text), pieces.size(), max_rank));
  }
  std::vector<std::int64_t> shape;
  for (const std::string& piece : pieces) {
    if (split_unit(piece).number.empty()) {
      throw InputError(in_quotes(text) + " is not a shape. Accepted: 1048576, 2^20, 1e6, " +
                       "4096x4096, 256MiB, 4llc, 2^10..2^26");
    }
    shape.push_back(parse_extent(piece));
  }
  return shape;
}

void check_byte_size(const std::vector<std::int64_t>& shape, DType dtype) {
  std::int64_t bytes = size_of(dtype);
  for (const std::int64_t extent : shape) {
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw InputError(fmt::format("the shape {} is too large: its byte size overflows 63 bits",
                                   shape_text(shape)));
    }
  }
}

ParamValue parse_param(std::string_view text, const ParamInfo& param) {
  if (param.kind == ParamKind::path) {
    // JSON carries it to the worker, which must not open another file in its place.
    if (is_utf8(text) && text.find('\0') == std::string::npos) return std::string(text);
    throw InputError("the path " + in_quotes(text) + " is not UTF-8 text; rename the file");
  }
  for (const std::string& choice : param.choices) {
    if (same_name(trimmed(text), choice)) return choice;
  }
  const bool is_word = split_unit(text).number.empty();
  if (param.kind == ParamKind::boolean) return parse_boolean(text);
  if (param.kind == ParamKind::choice) {
    throw InputError(unknown_name(param.name, text, param.choices));
  }
  if (is_word && !param.choices.empty()) {
    throw InputError(unknown_name(param.name, text, param.choices) + ", or a number");
  }
  return parse_numeric_param(text, param);
}

Variant parse_variant(std::string_view text, std::vector<Variant> offered) {
  offered.insert(offered.end(), {Variant::plain, Variant::tuned});
  std::vector<std::string> accepted;
  for (const std::string& name : names_of(offered)) {
    if (std::count(accepted.begin(), accepted.end(), name) == 0) accepted.push_back(name);
  }
  return variant_named(accepted[index_of_name("variant", text, accepted)]);
}

std::optional<std::pair<std::string, std::string>> split_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  if (text.substr(dots + 2).starts_with('.')) {
    throw InputError(in_quotes(text) + " is not a range; write two dots, as in 2^10..2^26");
  }
  return std::pair<std::string, std::string>(text.substr(0, dots), text.substr(dots + 2));
}

ParamValue normalized(ParamValue value) {
  const double* real = std::get_if<double>(&value);
  if (real != nullptr && *real == std::floor(*real) && std::abs(*real) < 0x1p63) {
    return static_cast<std::int64_t>(*real);
  }
  return value;
}

const ParamInfo* find_param(const WorkloadInfo& workload, std::string_view name) {
  for (const ParamInfo& param : workload.params) {
    if (same_name(param.name, name)) return &param;
  }
  return nullptr;
}

std::pair<std::string, std::string> split_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trimmed(text.substr(0, equals)).empty()) {
    throw InputError(in_quotes(text) + " is not of the form KEY=VALUE");
  }
  return {std::string(trimmed(text.substr(0, equals))),
          std::string(trimmed(text.substr(equals + 1)))};
}

bool is_axis_key(std::string_view key) {
  return same_name(key, "layout") || same_name(key, "memory") || same_name(key, "threads");
}

CaseIdParts split_case_id(std::string_view id) {
  constexpr std::size_t fixed_parts = 5;
  const std::vector<std::string> pieces = split(id, '/');
  if (pieces.size() < fixed_parts || is_glob(pieces[0])) {
    throw InputError(in_quotes(id) + " is not a case id. Accepted: workload/backend/dtype/shape/" +
                     "variant, then any /key=value, as in reduce.sum/serial/f32/1024/tuned");
  }
  CaseIdParts parts{pieces[0], folded(pieces[1]), pieces[2], pieces[3], pieces[4], {}};
  std::set<std::string> keys;
  for (std::size_t i = fixed_parts; i < pieces.size(); ++i) {
    if (i > fixed_parts && !pieces[i].empty() && pieces[i].find('=') == std::string::npos) {
      throw InputError(in_quotes(pieces[i]) + " is not of the form KEY=VALUE. In a case id, a " +
                       "path has %2F for /");
    }
    const auto [key, value] = split_assignment(pieces[i]);
    if (!keys.insert(folded(key)).second) {
      throw InputError("duplicate key " + in_quotes(key) + " in the case id " + in_quotes(id));
    }
    parts.options.emplace_back(folded(key), value);
  }
  return parts;
}

}  // namespace gpukit
