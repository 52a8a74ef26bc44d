// Brings an operand to where the host can use it, and back.
#pragma once

#include <cstdint>
#include <memory>

#include "gpukit/harness/operand.hpp"

namespace gpukit {

/// An operand that the host can reach is used in place. Any other passes through a buffer, which
/// holds one operand at a time.
class Staging {
 public:
  explicit Staging(Device& device) : device_(device) {}

  /// For an operand that is about to be overwritten.
  reference::Storage stage(const Operand& operand);
  reference::Storage download(const Operand& operand);
  void upload(const Operand& operand);

 private:
  Device& device_;
  std::shared_ptr<std::byte> buffer_;
  std::int64_t buffer_bytes_ = 0;
};

}  // namespace gpukit
