// The worker's end of the socket to the driver.
#pragma once

#include <optional>
#include <string>

namespace gpukit {

/// Carries lines. Both directions throw `Error` if the socket fails.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  /// Nothing once the driver has closed its end.
  std::optional<std::string> receive();
  void send(std::string line) const;

 private:
  int descriptor_;
  std::string pending_;
};

}  // namespace gpukit
