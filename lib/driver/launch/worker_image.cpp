// Tells a worker from any other program by its bytes, since running a stranger could do harm.
#include "driver/launch/worker_image.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>

#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string_view slice_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return offset < bytes.size() ? bytes.substr(offset, size) : std::string_view();
}

/// All zeros if the bytes end too soon.
template <class Header>
Header header_at(std::string_view bytes, std::uint64_t offset) {
  Header header{};
  const std::string_view slice = slice_of(bytes, offset, sizeof header);
  if (slice.size() == sizeof header) std::memcpy(&header, slice.data(), sizeof header);
  return header;
}

/// By name. A file of debugging symbols lists a program's sections without their contents, and so
/// has none here.
std::map<std::string_view, std::string_view> sections_of(std::string_view bytes) {
  const auto file = header_at<Elf64_Ehdr>(bytes, 0);
  const auto section = [&](std::uint64_t index) {
    return header_at<Elf64_Shdr>(bytes, file.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const Elf64_Shdr table = section(file.e_shstrndx);
  const std::string_view names = slice_of(bytes, table.sh_offset, table.sh_size);
  std::map<std::string_view, std::string_view> sections;
  for (std::uint64_t index = 0; index < file.e_shnum; ++index) {
    const Elf64_Shdr header = section(index);
    if (header.sh_type == SHT_NOBITS) continue;
    const std::string_view name = slice_of(names, header.sh_name, 64);
    sections[name.substr(0, name.find('\0'))] = slice_of(bytes, header.sh_offset, header.sh_size);
  }
  return sections;
}

}  // namespace

bool is_worker_image(std::string_view bytes) {
  const auto file = header_at<Elf64_Ehdr>(bytes, 0);
  if (!bytes.starts_with(ELFMAG) || file.e_ident[EI_CLASS] != ELFCLASS64) return false;
  auto sections = sections_of(bytes);
  // A shared library has the type of a movable program, but names no loader.
  const bool is_program = file.e_type == ET_EXEC || sections.contains(".interp");
  if (!is_program || sections[".text"].empty()) return false;
  // It is put together here, so that the driver's own image does not hold it.
  const std::string first_help = joined(
      {"Runs gpukit workloads on one Kokkos installation.", "Usage: WORKER --case ID"}, "\n\n");
  return sections.contains(".gpukit.worker") ||
         sections[".rodata"].find(first_help) != std::string_view::npos;
}

bool holds_worker_image(const std::string& path) {
  const OpenFile file(path, O_RDONLY | O_NONBLOCK);
  const auto size =
      static_cast<std::size_t>(std::max<off_t>(lseek(file.descriptor(), 0, SEEK_END), 0));
  void* mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (mapping == MAP_FAILED) return false;
  const bool is_worker = is_worker_image({static_cast<const char*>(mapping), size});
  munmap(mapping, size);
  return is_worker;
}

}  // namespace gpukit
