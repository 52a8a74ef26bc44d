// Reads a file or pipe, within a limit on its size.
#include "gpukit/io/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <new>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t read_block_bytes = 1 << 16;

[[noreturn]] void refuse_size(const SizeLimit& limit) {
  throw InputError(fmt::format("the file is too large: the limit is {}", limit.text));
}

std::string read_descriptor(int descriptor, const SizeLimit& limit) {
  std::string bytes;
  struct stat status {};
  if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (static_cast<std::size_t>(status.st_size) > limit.bytes) refuse_size(limit);
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, read_block_bytes> block;
  while (true) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError("cannot read it: " + errno_text());
    const std::string_view fresh(block.data(), static_cast<std::size_t>(count));
    if (bytes.size() + fresh.size() > limit.bytes) refuse_size(limit);
    bytes += fresh;
  }
}

}  // namespace

std::string input_name(const std::string& path) {
  if (path.empty()) return "''";
  return path == "-" ? "standard input" : printable(path);
}

std::string read_input(const std::string& path, const SizeLimit& limit) {
  return at_place(input_name(path), [&] {
    try {
      if (path == "-") return read_descriptor(STDIN_FILENO, limit);
      const OpenFile file(path, O_RDONLY);
      if (!file.is_open()) throw InputError("cannot read it: " + errno_text());
      return read_descriptor(file.descriptor(), limit);
    } catch (const std::bad_alloc&) {
      throw InputError(
          fmt::format("the file is too large for this memory; the limit is {}", limit.text));
    }
  });
}

}  // namespace gpukit
