#include "gpukit/harness/code_pages.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>

namespace gpukit {
namespace {

/// `MADV_POPULATE_WRITE`, which older headers lack.
constexpr int populate_write = 23;

bool copy_segment(ElfW(Addr) begin, ElfW(Addr) end) {
  begin -= begin % static_cast<ElfW(Addr)>(sysconf(_SC_PAGESIZE));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
  void* const pages = reinterpret_cast<void*>(begin);
  if (mprotect(pages, end - begin, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  const bool is_copied = madvise(pages, end - begin, populate_write) == 0;
  return mprotect(pages, end - begin, PROT_READ | PROT_EXEC) == 0 && is_copied;
}

}  // namespace

bool copy_code_pages() {
  // The executable comes first, and any result but 0 ends the walk.
  const auto copy_first = [](dl_phdr_info* object, std::size_t, void*) {
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || segment.p_flags != (PF_R | PF_X)) continue;
      const ElfW(Addr) begin = object->dlpi_addr + segment.p_vaddr;
      if (!copy_segment(begin, begin + segment.p_memsz)) return -1;
    }
    return 1;
  };
  return dl_iterate_phdr(copy_first, nullptr) == 1;
}

}  // namespace gpukit
