// Keeps a GPU's stream waiting while the host fills it.
#include "gpukit/harness/stream_hold.hpp"

#include <thread>

namespace gpukit {

void StreamHold::wait() {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (is_holding_ && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  is_holding_ = false;
}

}  // namespace gpukit
