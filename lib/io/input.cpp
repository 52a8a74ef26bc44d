// Reads a text file within a limit, however it was saved.
#include "gpukit/io/input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <new>
#include <vector>

#include "gpukit/io/numbers.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t read_block_bytes = 1 << 16;

[[noreturn]] void refuse_size(const SizeLimit& limit) {
  throw InputError(fmt::format("the file is too large: the limit is {}", limit.text));
}

/// Goes by the first bytes alone, so that a wrong file is refused before it is read to its end.
void refuse_binary(std::string_view start) {
  for (const auto magic : {"\x1F\x8B"sv, "PK\x03\x04"sv, "\x28\xB5\x2F\xFD"sv, "\xFD\x37zXZ"sv}) {
    if (start.starts_with(magic)) throw InputError("the file is compressed; unpack it first");
  }
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) {
    throw InputError("the file is UTF-32; save it as UTF-8 or UTF-16");
  }
  if (start.substr(0, 16).find("\0\0\0"sv) != std::string_view::npos) {
    throw InputError("the file is binary, not JSON text");
  }
}

std::string read_descriptor(int descriptor, const SizeLimit& limit) {
  std::string bytes;
  struct stat status {};
  if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    if (static_cast<std::size_t>(status.st_size) > limit.bytes) refuse_size(limit);
    bytes.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::vector<char> block(read_block_bytes);
  while (true) {
    const ssize_t count = ::read(descriptor, block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError("cannot read it: " + errno_text());
    const std::string_view fresh(block.data(), static_cast<std::size_t>(count));
    if (bytes.empty()) refuse_binary(fresh);
    if (bytes.size() + fresh.size() > limit.bytes) refuse_size(limit);
    bytes += fresh;
  }
}

void append_utf8(std::string& text, char32_t code) {
  const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const char32_t lead = tail == 0 ? 0 : 0xFF80 >> tail;
  text += static_cast<char>(lead | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0)
    throw InputError("the file is UTF-16, and is truncated in a character");
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at >= bytes.size()) return 0;
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800 && (unit(at + 2) & 0xFC00) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::string input_name(const std::string& path) {
  if (path.empty()) return "''";
  return path == "-" ? "standard input" : without_controls(path);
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

std::string as_utf8(std::string bytes) {
  refuse_binary(bytes);
  // JSON starts with an ASCII character, so UTF-16 without a mark shows by its zero byte.
  const bool has_pair = bytes.size() >= 2;
  if (bytes.starts_with("\xFE\xFF") || (has_pair && bytes[0] == 0)) {
    bytes = from_utf16(bytes, true);
  } else if (bytes.starts_with("\xFF\xFE") || (has_pair && bytes[1] == 0)) {
    bytes = from_utf16(bytes, false);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace gpukit
