// Output that is checked before the work starts, and that never leaves half a file.
#include "gpukit/io/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <random>
#include <utility>

#include "gpukit/core/error.hpp"
#include "gpukit/io/open_file.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

std::string cannot_write(const std::string& path, const std::string& cause) {
  return fmt::format("cannot write '{}': {}", printable(path), cause);
}

/// Where a chain of symbolic links ends, even if no file is there yet.
fs::path link_target(fs::path path) {
  std::error_code error;
  for (int link = 0; link < most_links && fs::is_symlink(path, error); ++link) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

/// Writes a scratch file beside the target and, unless this is a trial, puts it in the target's
/// place. Sets `errno` if it fails.
bool replace_file(const std::string& path, std::string_view text, bool is_trial) {
  const fs::path target = link_target(path);
  // Random, since nodes that share a folder may share a process id too.
  std::random_device random;
  const std::string scratch =
      target.parent_path() / fmt::format(".gpukit-{:08x}{:08x}.tmp", random(), random());
  const OpenFile file(scratch, O_WRONLY | O_CREAT | O_EXCL);
  if (!file.is_open()) return false;
  bool done = write_all(file.descriptor(), text);
  if (done && !is_trial) {
    if (const auto earlier = status_of(target)) ::fchmod(file.descriptor(), earlier->st_mode);
    // Network file systems report a full disk only here. EINVAL: this one has nothing to flush.
    done = (::fsync(file.descriptor()) == 0 || errno == EINVAL) &&
           std::rename(scratch.c_str(), target.c_str()) == 0;
  }
  const int cause = errno;
  ::unlink(scratch.c_str());
  errno = cause;
  return done;
}

bool is_stdout_path(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

/// These lead to whatever the shell opened, which is not ours to replace even if it is a file.
bool is_descriptor_path(const std::string& path) {
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

}  // namespace

Output::Output(std::string path) : path_(std::move(path)) {
  if (is_stdout_path(path_)) {
    kind_ = Kind::standard_output;
    return;
  }
  if (path_.empty()) throw InputError("the output path is empty; name a file, or - for stdout");
  const auto status = status_of(path_);
  if (!status && errno != ENOENT) throw InputError(cannot_write(path_, errno_text()));
  if (path_.ends_with('/') || (status && S_ISDIR(status->st_mode))) {
    throw InputError(cannot_write(path_, "it is a directory; name a file in it"));
  }
  if (status && ::access(path_.c_str(), W_OK) != 0) {
    throw InputError(cannot_write(path_, errno_text()));
  }
  if (status && (!S_ISREG(status->st_mode) || is_descriptor_path(path_))) {
    kind_ = Kind::stream;
    return;
  }
  if (!replace_file(path_, "\n", true)) {
    throw InputError(
        cannot_write(path_, errno == ENOENT ? "its directory does not exist" : errno_text()));
  }
}

void Output::write(std::string_view text) const {
  if (kind_ == Kind::standard_output) {
    write_stdout(text);
  } else if (kind_ == Kind::stream) {
    const OpenFile stream(path_, O_WRONLY | O_APPEND);
    if (!stream.is_open() || !write_all(stream.descriptor(), text)) {
      throw Error(cannot_write(path_, errno_text()));
    }
  } else if (!replace_file(path_, text, false)) {
    throw Error(cannot_write(path_, errno_text()));
  }
}

void write_stdout(std::string_view text) {
  if (std::fflush(stdout) != 0 || !write_all(STDOUT_FILENO, text)) {
    throw Error("cannot write to standard output: " +
                (errno == EPIPE ? "the pipe was closed" : errno_text()));
  }
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
}

}  // namespace gpukit
