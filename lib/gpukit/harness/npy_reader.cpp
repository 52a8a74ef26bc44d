// Reads NumPy's .npy files.
#include "gpukit/harness/npy_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "gpukit/core/error.hpp"
#include "gpukit/harness/npy.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/reference/parallel.hpp"

namespace gpukit {
namespace {

constexpr std::int64_t longest_npy_header = 1 << 16;

[[noreturn]] void refuse_header(std::string_view key) {
  throw Error(fmt::format("its header has no readable '{}'", key));
}

/// The header is a Python dict. This gives its text from the value of `key` on.
std::string_view value_after(std::string_view dict, std::string_view key) {
  std::size_t at = dict.find(key);
  if (at != std::string_view::npos) at = dict.find(':', at);
  if (at == std::string_view::npos) refuse_header(key);
  return trimmed(dict.substr(at + 1));
}

std::int64_t count_in(std::string_view text, std::string_view key) {
  if (text.ends_with('L')) text.remove_suffix(1);  // Python 2's long.
  std::int64_t count = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 0) refuse_header(key);
  return count;
}

void parse_descr(std::string_view value, NpyHeader& header) {
  if (value.starts_with('[')) {
    throw Error(
        "it is a structured array. Save each field in a file of its own or, for an operand "
        "of structs, the raw bytes: a.view(f'V{a.itemsize}')");
  }
  if (value.empty() || (value[0] != '\'' && value[0] != '"')) refuse_header("descr");
  std::string_view code = value.substr(1, value.find(value[0], 1) - 1);
  const std::string shown = in_quotes(code);
  header.is_big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.find_first_of("biufcV") != 0) {
    throw Error(fmt::format("its elements, {}, are {} and not numbers", shown,
                            code.starts_with('O') ? "pickled objects" : "text or dates"));
  }
  header.kind = code[0];
  header.element_bytes = count_in(code.substr(1), "descr");
}

reference::Extents parse_npy_shape(std::string_view value) {
  const std::size_t close = value.find(')');
  if (!value.starts_with('(') || close == std::string_view::npos) refuse_header("shape");
  std::vector<std::string> extents = split(value.substr(1, close - 1), ',');
  if (extents.back().empty()) extents.pop_back();
  reference::Extents shape;
  for (const std::string& extent : extents) shape.push_back(count_in(extent, "shape"));
  return shape;
}

std::string npy_shape_text(const reference::Extents& shape) {
  return shape.empty() ? "()" : shape_text(shape);
}

/// As NumPy names it.
std::string numpy_name(char kind, std::int64_t bytes) {
  if (kind == 'b') return "bool";
  if (kind == 'V') return fmt::format("V{}", bytes);
  const char* word = kind == 'f' ? "float" : kind == 'c' ? "complex" : kind == 'i' ? "int" : "uint";
  return fmt::format("{}{}", word, 8 * std::min<std::int64_t>(bytes, 1 << 20));
}

/// Calls `use(file, header)`, and names the file in any refusal.
template <class Use>
auto with_npy(const std::string& path, const Use& use) {
  if (path.empty()) throw Error("no .npy file is named; give its parameter a path with --param");
  try {
    // Asked first, since opening a pipe would wait for ever.
    std::error_code fault;
    const auto file_bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, fault));
    if (fault) {
      throw Error(fault == std::errc::not_supported ? "it is not a regular file" : fault.message());
    }
    std::ifstream file(path, std::ios::binary);
    std::string start(std::min(file_bytes, longest_npy_header + 12), '\0');
    if (!file || !file.read(start.data(), std::ssize(start))) throw Error(std::strerror(errno));
    return use(file, parse_npy_header(start, file_bytes));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", printable(path), error.what()));
  }
}

void require_matches(const NpyHeader& header, const ElementType& type,
                     const reference::Extents& shape) {
  const char kind = npy_kind(type.dtype);
  if ((header.kind == 'b' ? 'u' : header.kind) != kind || header.element_bytes != type.bytes) {
    throw Error(fmt::format("it holds {}, and the operand needs {}",
                            numpy_name(header.kind, header.element_bytes),
                            numpy_name(kind, type.bytes)));
  }
  if (header.shape != shape) {
    throw Error(fmt::format("it has the shape {}, and the operand {}; see --shape",
                            npy_shape_text(header.shape), npy_shape_text(shape)));
  }
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start, std::int64_t file_bytes) {
  if (start.empty()) throw Error("it is empty");
  if (start.starts_with("PK")) throw Error("it is a .npz archive; save one array with numpy.save");
  if (!npy_magic.starts_with(start.substr(0, npy_magic.size()))) {
    throw Error("it is not a .npy file; save the array with numpy.save");
  }
  const auto byte = [&](std::size_t at) -> std::int64_t {
    if (at >= start.size()) throw Error("it is cut short inside its header");
    return static_cast<unsigned char>(start[at]);
  };
  const std::int64_t version = byte(6);
  if (version < 1 || version > 3) throw Error(fmt::format("format {} is unknown", version));
  const std::int64_t dict_offset = version == 1 ? 10 : 12;
  std::int64_t dict_bytes = 0;
  for (std::int64_t at = dict_offset; at-- > 8;) dict_bytes = dict_bytes * 256 + byte(at);
  if (dict_bytes > longest_npy_header) throw Error("its header is longer than 64 KiB");

  NpyHeader header;
  header.data_offset = dict_offset + dict_bytes;
  byte(header.data_offset - 1);
  const std::string_view dict = start.substr(dict_offset, dict_bytes);
  parse_descr(value_after(dict, "descr"), header);
  header.shape = parse_npy_shape(value_after(dict, "shape"));
  const std::string_view order = value_after(dict, "fortran_order");
  header.is_fortran_order = order.starts_with("True");
  if (!header.is_fortran_order && !order.starts_with("False")) refuse_header("fortran_order");

  double needed = header.element_bytes;
  for (const std::int64_t extent : header.shape) needed = std::min(needed * extent, 1e100);
  if (const std::int64_t held = file_bytes - header.data_offset; needed > held) {
    throw Error(fmt::format("it is cut short: the shape {} needs {:.15g} bytes, and it holds {}",
                            npy_shape_text(header.shape), needed, held));
  }
  return header;
}

reference::Extents npy_shape(const std::string& path) {
  return with_npy(path, [](auto&, const NpyHeader& header) { return header.shape; });
}

reference::Extents npy_shape(const std::string& path, std::size_t rank) {
  return with_npy(path, [rank](auto&, const NpyHeader& header) {
    if (header.shape.size() == rank) return header.shape;
    throw Error(fmt::format("it has the shape {}, and the operand has rank {}",
                            npy_shape_text(header.shape), rank));
  });
}

void require_npy_matches(const std::string& path, const ElementType& type,
                         const reference::Extents& shape) {
  with_npy(path, [&](auto&, const NpyHeader& header) { require_matches(header, type, shape); });
}

void read_npy(const std::string& path, const ElementType& type, const reference::Elements& into) {
  with_npy(path, [&](std::ifstream& file, const NpyHeader& header) {
    require_matches(header, type, into.placement.shape);
    reference::Elements in_file_order = into;
    if (header.is_fortran_order) {
      std::ranges::reverse(in_file_order.placement.shape);
      std::ranges::reverse(in_file_order.placement.strides);
    }
    const std::int64_t lane = type.dtype ? size_of(reference::lane_type(*type.dtype)) : 1;
    std::string block;
    file.seekg(header.data_offset);
    reference::for_each_block(0, reference::element_count(header.shape), [&](auto first, auto n) {
      block.resize(n * type.bytes);
      if (!file.read(block.data(), std::ssize(block))) throw Error("it is cut short");
      for (auto at = block.begin(); header.is_big_endian && at != block.end(); at += lane) {
        std::reverse(at, at + lane);
      }
      for_each_element(in_file_order, first, first + n, [&](std::int64_t index, std::int64_t at) {
        std::memcpy(into.base + at, &block[(index - first) * type.bytes], type.bytes);
      });
    });
  });
}

}  // namespace gpukit
