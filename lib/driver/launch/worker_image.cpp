// Tells a worker from any other program by its bytes, since running a stranger could do harm.
#include "driver/launch/worker_image.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <memory>
#include <set>

#include "gpukit/io/open_file.hpp"

namespace gpukit {
namespace {

/// A file of debugging symbols lists a program's sections without their contents.
std::set<std::string> sections_with_contents(Elf* elf) {
  std::set<std::string> sections;
  std::size_t name_table = 0;
  if (elf_getshdrstrndx(elf, &name_table) != 0) return sections;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type == SHT_NOBITS) continue;
    if (const char* name = elf_strptr(elf, name_table, header.sh_name)) sections.emplace(name);
  }
  return sections;
}

}  // namespace

bool holds_worker_image(const std::string& path) {
  elf_version(EV_CURRENT);
  const OpenFile file(path, O_RDONLY | O_NONBLOCK);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.descriptor(), ELF_C_READ, nullptr),
                                                elf_end);
  GElf_Ehdr header{};
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) return false;
  const std::set<std::string> sections = sections_with_contents(elf.get());
  // A shared library has the type of a movable program, but names no loader.
  const bool is_program = header.e_type == ET_EXEC || sections.contains(".interp");
  return is_program && sections.contains(".text") && sections.contains(".gpukit.worker");
}

}  // namespace gpukit
