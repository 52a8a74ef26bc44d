// Output that is checked before the work starts, and that never leaves half a file.
#pragma once

#include <string>
#include <string_view>

namespace gpukit {

/// Where a result will go: a file, a link to one, a device or pipe, or `-` for standard output.
class Output {
 public:
  /// Throws `InputError` unless `path` can be written. Changes nothing there.
  explicit Output(std::string path);

  /// Replaces a file as a whole, keeping its permissions and any link to it. Throws `Error` on a
  /// full disk or a closed pipe, and then the earlier file is intact.
  void write(std::string_view text) const;

  [[nodiscard]] const std::string& path() const { return path_; }

  /// True for `-` and `/dev/stdout`: then nothing else may be printed there.
  [[nodiscard]] bool is_stdout() const { return kind_ == Kind::standard_output; }
  [[nodiscard]] bool is_file() const { return kind_ == Kind::file; }

 private:
  enum class Kind { file, stream, standard_output };

  std::string path_;
  Kind kind_ = Kind::file;
};

/// Flushes `stdout`, then writes. Throws `Error` on a full disk or a closed pipe.
void write_stdout(std::string_view text);

/// Whether both paths lead to one existing file, so that writing one would destroy the other.
bool is_same_file(const std::string& a, const std::string& b);

}  // namespace gpukit
