// An open file, pipe or socket that closes itself.
#include "gpukit/io/open_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace gpukit {

OpenFile::OpenFile(const std::string& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666)) {}

void OpenFile::close() {
  const int cause = errno;
  if (is_open()) ::close(std::exchange(descriptor_, -1));
  errno = cause;
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      // Some CI runners and launchers leave standard output non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace gpukit
