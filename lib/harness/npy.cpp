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

std::string npy_header(DType dtype, const reference::Extents& shape) {
  std::string extents;
  for (const std::int64_t extent : shape) extents += fmt::format("{},", extent);
  // NumPy's kinds are the first letters of the dtypes' names.
  std::string text = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({})}}",
                                 name_of(dtype).front(), size_of(dtype), extents);
  const std::string magic("\x93NUMPY\x01\x00", 8);
  while ((magic.size() + 2 + text.size() + 1) % 64 != 0) text += ' ';
  text += '\n';
  return magic + static_cast<char>(text.size() % 256) + static_cast<char>(text.size() / 256) + text;
}

/// `read(first, n, block)` gives the address of those elements.
template <class Read>
void write_blocks(const std::filesystem::path& path, DType dtype, const reference::Extents& shape,
                  const Read& read) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file << npy_header(dtype, shape);
  reference::Block block;
  reference::for_each_block(0, reference::element_count(shape), [&](auto first, auto n) {
    file.write(reinterpret_cast<const char*>(read(first, n, block)), n * size_of(dtype));
  });
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

}  // namespace

void write_npy(const std::filesystem::path& path, const reference::Source& source) {
  write_blocks(path, source.dtype, source.shape, [&](auto first, auto n, reference::Block& block) {
    generate(source, first, n, block.bytes);
    return block.bytes;
  });
}

void write_npy(const std::filesystem::path& path, const reference::Storage& storage) {
  write_blocks(path, storage.dtype, storage.placement.shape,
               [&](auto first, auto n, reference::Block& block) {
                 return read_elements(storage, first, n, block);
               });
}

}  // namespace gpukit
