// An open file, pipe or socket that closes itself.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace gpukit {

class OpenFile {
 public:
  explicit OpenFile(int descriptor = -1) : descriptor_(descriptor) {}
  /// As `open(2)`, and never inherited by a child. Check `is_open`, then `errno`.
  OpenFile(const std::string& path, int flags);
  OpenFile(OpenFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  OpenFile& operator=(OpenFile&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~OpenFile() { close(); }

  /// Leaves `errno` as it was.
  void close();

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  /// -1 once closed, which `poll` passes over.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Writes all of `text`, or returns false and sets `errno`. `main` ignores SIGPIPE and SIGXFSZ, so
/// a closed pipe or a file size limit is such a failure too.
bool write_all(int descriptor, std::string_view text);

/// `strerror(errno)`, from any thread.
std::string errno_text();

}  // namespace gpukit
