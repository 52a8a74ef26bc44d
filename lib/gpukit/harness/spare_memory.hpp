// Keeps a case's large operands for the next, since new pages cost more than most calls on them.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpukit/harness/device.hpp"

namespace gpukit {

/// It keeps only a CPU backend's memory, and only blocks that are large enough to be mapped apart,
/// so that nothing changes for `malloc`.
class SpareMemory {
 public:
  static constexpr std::int64_t least_bytes = 32 << 20;

  explicit SpareMemory(std::int64_t most_bytes) : most_bytes_(most_bytes) {}

  /// As `Device::allocate`. Whatever is not in use is released before more is taken.
  std::shared_ptr<std::byte> allocate(Device& device, Residence residence, std::int64_t bytes);

  void release_unused();

 private:
  struct Piece {
    std::shared_ptr<std::byte> memory;
    std::int64_t bytes;
    const Device* device;

    bool is_unused() const { return memory.use_count() == 1; }
  };

  std::int64_t most_bytes_;
  std::vector<Piece> pieces_;
};

/// What a worker may keep: little, since `ab`'s other side needs memory too. With several memory
/// nodes it is nothing, since first touch must place the pages.
std::int64_t spare_memory_limit();

}  // namespace gpukit
