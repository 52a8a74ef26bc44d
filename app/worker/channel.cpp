// The worker's end of the socket to the driver.
#include "channel.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

/// The bytes that a socket call moved. An interrupted call is repeated.
template <class Call>
std::size_t bytes_moved(const Call& call) {
  while (true) {
    const ssize_t count = call();
    if (count >= 0) return count;
    if (errno != EINTR)
      throw Error(std::string("cannot reach the driver: ") + std::strerror(errno));
  }
}

}  // namespace

std::optional<std::string> Channel::receive() {
  while (pending_.find('\n') == std::string::npos) {
    char chunk[4096];
    const std::size_t count =
        bytes_moved([&] { return recv(descriptor_, chunk, sizeof chunk, 0); });
    if (count == 0) return std::nullopt;
    pending_.append(chunk, count);
  }
  std::string line = pending_.substr(0, pending_.find('\n'));
  pending_.erase(0, line.size() + 1);
  return line;
}

void Channel::send(std::string line) const {
  line += '\n';
  for (std::size_t sent = 0; sent < line.size();) {
    sent += bytes_moved(
        [&] { return ::send(descriptor_, line.data() + sent, line.size() - sent, MSG_NOSIGNAL); });
  }
}

}  // namespace gpukit
