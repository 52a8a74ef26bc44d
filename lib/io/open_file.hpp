// An open file that closes itself.
#pragma once

#include <string>
#include <string_view>

namespace gpukit {

class OpenFile {
 public:
  /// As `open(2)`, and never inherited by a child. Check `is_open`, then `errno`.
  OpenFile(const std::string& path, int flags);
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

/// Writes all of `text`, or returns false and sets `errno`. A closed pipe or a file size limit
/// raises no signal.
bool write_all(int descriptor, std::string_view text);

/// `strerror(errno)`, from any thread.
std::string errno_text();

}  // namespace gpukit
