// Writes version 1.0 of NumPy's .npy format.
#include "gpukit/harness/npy.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

std::string npy_header(char kind, std::int64_t bytes, const reference::Extents& shape) {
  std::string extents;
  for (const std::int64_t extent : shape) extents += fmt::format("{},", extent);
  std::string text = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({})}}",
                                 kind, bytes, extents);
  const std::string magic = std::string(npy_magic) + '\1' + '\0';
  while ((magic.size() + 2 + text.size() + 1) % 64 != 0) text += ' ';
  text += '\n';
  return magic + static_cast<char>(text.size() % 256) + static_cast<char>(text.size() / 256) + text;
}

/// `read(first, n, block)` puts those elements into `block`, side by side.
template <class Read>
void write_blocks(const std::filesystem::path& path, char kind, std::int64_t bytes,
                  const reference::Extents& shape, const Read& read) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << npy_header(kind, bytes, shape);
  std::vector<char> block;
  reference::for_each_block(0, reference::element_count(shape), [&](auto first, auto n) {
    block.resize(n * bytes);
    read(first, n, block.data());
    file.write(block.data(), n * bytes);
  });
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

}  // namespace

char npy_kind(std::optional<DType> dtype) {
  // The others are the first letters of the dtypes' names.
  return !dtype || dtype == DType::bf16 ? 'V' : name_of(*dtype).front();
}

void write_npy(const std::filesystem::path& path, const reference::Source& source) {
  write_blocks(path, npy_kind(source.dtype), size_of(source.dtype), source.shape,
               [&](auto first, auto n, char* block) { generate(source, first, n, block); });
}

void write_npy(const std::filesystem::path& path, const reference::Storage& storage) {
  write_npy(path, {storage.placement, size_of(storage.dtype), storage.base}, storage.dtype);
}

void write_npy(const std::filesystem::path& path, const reference::Elements& elements,
               std::optional<DType> dtype) {
  const auto read = [&](std::int64_t first, std::int64_t n, char* block) {
    for_each_element(elements, first, first + n, [&](std::int64_t index, std::int64_t at) {
      std::memcpy(block + (index - first) * elements.bytes, elements.base + at, elements.bytes);
    });
  };
  write_blocks(path, npy_kind(dtype), elements.bytes, elements.placement.shape, read);
}

}  // namespace gpukit
