// Shapes as users write them: extents, sizes in bytes or caches, and ranges of those.
#include "driver/plan/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "gpukit/core/limits.hpp"
#include "gpukit/io/numbers.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

constexpr auto npos = std::string_view::npos;

Length parse_bytes(std::string_view text, const std::string& number, double unit) {
  if (unit == 1) return {Length::Unit::bytes, parse_extent(number)};
  const double bytes = parse_real(number) * unit;
  if (bytes >= 0x1p63) {
    throw InputError(in_quotes(text) + " is too large: its byte size overflows 63 bits");
  }
  if (bytes < 0 || bytes != std::floor(bytes)) {
    throw InputError(in_quotes(text) + " is not a whole number of bytes, 0 or more");
  }
  return {Length::Unit::bytes, static_cast<std::int64_t>(bytes)};
}

Length parse_length(std::string_view text) {
  const auto [number, unit] = split_unit(text);
  if (unit == "llc") {
    const double caches = number.empty() ? 1 : parse_real(number);
    if (caches <= 0) throw InputError(in_quotes(text) + " is out of range: it must be above 0");
    return {Length::Unit::last_level_caches, 0, caches};
  }
  if (!number.empty()) {
    if (const auto bytes = binary_unit(unit)) return parse_bytes(text, number, *bytes);
    const bool lacks_i = unit.size() == 1 || (unit.size() == 2 && unit[1] == 'b');
    if (const auto binary = lacks_i ? binary_unit(unit.substr(0, 1) + "ib") : std::nullopt) {
      const int power = std::ilogb(*binary);
      throw InputError(fmt::format(
          "{} is ambiguous: the suffix may mean 1e{} or 2^{}{}. Write the elements, as in 1e{} or "
          "2^{}, or the bytes, as in {}{}iB",
          in_quotes(text), power / 10 * 3, power, unit.size() == 1 ? ", of elements or bytes" : "",
          power / 10 * 3, power, printable(number), "KMGT"[power / 10 - 1]));
    }
  }
  const std::vector<std::int64_t> extents = parse_extents(text);
  if (extents.size() > 1) {
    throw InputError(in_quotes(text) +
                     " cannot end a range, which has one dimension; list the shapes");
  }
  return {Length::Unit::elements, extents[0]};
}

ShapePattern parse_range(std::string_view text, const Length& first, const Length& last) {
  if (first.count == 0 && first.caches == 0) {
    throw InputError("the range " + in_quotes(text) + " doubles, so it cannot start at 0");
  }
  if (first.unit == last.unit && (first.count > last.count || first.caches > last.caches)) {
    throw InputError("the range " + in_quotes(text) + " runs backwards; put the smaller end first");
  }
  return {{}, first, last};
}

std::int64_t elements_of(const Length& length, DType dtype, std::int64_t cache_bytes) {
  const std::int64_t element = size_of(dtype);
  if (length.unit == Length::Unit::elements) return length.count;
  if (length.unit == Length::Unit::bytes) {
    if (length.count % element == 0) return length.count / element;
    throw InputError(fmt::format("{} bytes is not a whole number of {} elements, of {} bytes each",
                                 length.count, name_of(dtype), element));
  }
  const double least = std::ceil(length.caches * static_cast<double>(cache_bytes) / element);
  if (least > 0x1p62) {
    throw InputError(number_text(length.caches) +
                     "llc is too large: its byte size overflows 63 bits");
  }
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == npos;
}

/// Whether the pieces are the groups of one number. `128,256,512` and `100,200` could be, but they
/// are lists that people do write, and numbers that they do not.
bool reads_as_one_number(const std::vector<std::string>& pieces) {
  constexpr std::size_t most_groups = 6;
  if (pieces.size() < 2 || pieces.size() > most_groups || pieces[0].size() > 3 ||
      pieces[0] == "0") {
    return false;
  }
  bool all_powers = true;
  for (const std::string& piece : pieces) {
    if (!is_digits(piece) || (&piece != pieces.data() && piece.size() != 3)) return false;
    all_powers = all_powers && std::has_single_bit(std::stoull(piece));
  }
  return std::has_single_bit(std::stoull(joined(pieces, ""))) ||
         (!all_powers && pieces[0].size() < 3);
}

}  // namespace

bool ShapePattern::needs_cache_size() const { return first.caches > 0 || last.caches > 0; }

ShapePattern parse_shape(std::string_view text) {
  if (const auto ends = split_range(text)) {
    const Length first = parse_length(ends->first);
    return parse_range(text, first, parse_length(ends->second));
  }
  if (text.find_first_of("xX\xC3") != npos || split_unit(text).unit.empty()) {
    ShapePattern pattern{parse_extents(text)};
    check_byte_size(pattern.extents, DType::u8);
    return pattern;
  }
  const Length length = parse_length(text);
  return {{}, length, length};
}

ShapePattern parse_axes(std::string_view text) {
  const std::vector<std::string> axes = split(text, ',');
  if (axes.size() > max_rank) {
    throw InputError(
        fmt::format("{} has rank {}; the highest is {}", in_quotes(text), axes.size(), max_rank));
  }
  ShapePattern pattern;
  for (const std::string& axis : axes) {
    const std::vector<std::string> ends = split(axis, ':');
    if (ends.size() != 2) {
      throw InputError(in_quotes(axis) + " is not an axis. Accepted: a half-open range from 0 " +
                       "for each dimension, as in 0:4,0:4");
    }
    if (parse_real(ends[0]) != 0) {
      throw InputError(
          fmt::format("axis {} is {}, which does not start at 0; offset axes are "
                      "not supported",
                      pattern.extents.size(), in_quotes(axis)));
    }
    pattern.extents.push_back(parse_extent(ends[1]));
  }
  check_byte_size(pattern.extents, DType::u8);
  return pattern;
}

void check_shape_list(std::string_view text) {
  const std::vector<std::string> pieces = split(text, ',');
  const bool has_padded_group =
      std::any_of(pieces.begin() + 1, pieces.end(), [](const auto& piece) {
        return piece.size() >= 3 && piece[0] == '0' && is_digits(piece.substr(0, 3));
      });
  // `1,5GiB` is one and a half in German, and a list of 1 element and 5 GiB by the letter.
  const bool splits_a_size = pieces.size() == 2 && is_digits(pieces[0]) && pieces[0].size() <= 2 &&
                             pieces[1].size() > 1 && is_digits(split_unit(pieces[1]).number) &&
                             !split_unit(pieces[1]).unit.empty();
  const bool is_spaced = text.find(", ") != npos;
  if (has_padded_group || (!is_spaced && (splits_a_size || reads_as_one_number(pieces)))) {
    throw InputError(in_quotes(text) + " is ambiguous: a comma separates shapes, but here it " +
                     "may be a thousands separator or a decimal mark. Write one number without " +
                     "commas, or give each shape by itself");
  }
}

std::vector<std::vector<std::int64_t>> resolve_shapes(const ShapePattern& pattern, DType dtype,
                                                      std::int64_t last_level_cache_bytes) {
  if (!pattern.extents.empty()) {
    check_byte_size(pattern.extents, dtype);
    return {pattern.extents};
  }
  const std::int64_t first = elements_of(pattern.first, dtype, last_level_cache_bytes);
  const std::int64_t last = elements_of(pattern.last, dtype, last_level_cache_bytes);
  check_byte_size({last}, dtype);
  if (first > last && !pattern.needs_cache_size()) {
    throw InputError(fmt::format("the range runs backwards for {}: from {} elements to {}",
                                 name_of(dtype), first, last));
  }
  std::vector<std::vector<std::int64_t>> shapes;
  for (std::int64_t length = first; length <= last; length *= 2) {
    shapes.push_back({length});
    if (length == 0 || length > last / 2) break;
  }
  return shapes;
}

}  // namespace gpukit
