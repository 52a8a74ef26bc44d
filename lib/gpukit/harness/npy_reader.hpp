// Reads NumPy's .npy files, of format 1.0 to 3.0. Every refusal is an `Error` that names the file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpukit/harness/element.hpp"
#include "gpukit/reference/accuracy.hpp"

namespace gpukit {

struct NpyHeader {
  char kind = 'f';  ///< NumPy's letter, such as `f`, `i`, or `V` for raw bytes.
  std::int64_t element_bytes = 0;
  bool is_big_endian = false;
  bool is_fortran_order = false;
  reference::Extents shape;
  std::int64_t data_offset = 0;
};

/// From the first bytes of a file of `file_bytes`, which must hold all the elements. This one's
/// refusals name no file.
NpyHeader parse_npy_header(std::string_view start, std::int64_t file_bytes);

reference::Extents npy_shape(const std::string& path);

/// The same, for a View of this rank.
reference::Extents npy_shape(const std::string& path, std::size_t rank);

/// Nothing is converted: a kernel would be timed on other data than the user's.
void require_npy_matches(const std::string& path, const ElementType& type,
                         const reference::Extents& shape);

void read_npy(const std::string& path, const ElementType& type, const reference::Elements& into);

}  // namespace gpukit
