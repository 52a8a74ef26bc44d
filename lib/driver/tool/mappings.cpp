// What Linux tells of this process's own memory.
#include "driver/tool/mappings.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

namespace gpukit {
namespace {

void for_each_line(const char* path, const auto& take) {
  std::FILE* file = std::fopen(path, "re");
  if (file == nullptr) return;
  char* line = nullptr;
  for (std::size_t room = 0; getline(&line, &room, file) > 0;) take(line);
  std::free(line);
  std::fclose(file);
}

}  // namespace

bool AddressSpace::holds(std::uint64_t address) {
  if (!may_be_address(address)) return false;
  if (ends_and_starts_.empty()) {
    for_each_line("/proc/self/maps", [this](char* line) {
      const std::uint64_t start = std::strtoull(line, &line, 16);
      ends_and_starts_.emplace_back(std::strtoull(line + 1, nullptr, 16), start);
    });
  }
  const auto found =
      std::ranges::lower_bound(ends_and_starts_, std::pair(address, std::uint64_t{0}));
  return found != ends_and_starts_.end() && found->second <= address;
}

std::optional<std::uint64_t> peek_word(std::uint64_t address) {
  if (!may_be_address(address)) return std::nullopt;
  const int file = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::uint64_t word = 0;
  const bool is_whole = pread(file, &word, sizeof word, static_cast<off_t>(address)) == sizeof word;
  close(file);
  return is_whole ? std::optional(word) : std::nullopt;
}

bool forget_used_pages() {
  const int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_done = write(file, "2", 1) == 1;
  close(file);
  return is_done;
}

std::uint64_t used_page_bytes() {
  std::uint64_t bytes = 0;
  std::uint64_t inode = 0;
  for_each_line("/proc/self/smaps", [&](const char* line) {
    std::uint64_t kibibytes = 0;
    if (std::sscanf(line, "Referenced: %" SCNu64, &kibibytes) == 1) {
      bytes += inode == 0 ? kibibytes << 10 : 0;
    } else {
      std::sscanf(line, "%*x-%*x %*s %*s %*s %" SCNu64, &inode);
    }
  });
  return bytes;
}

}  // namespace gpukit
