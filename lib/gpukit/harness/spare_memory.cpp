// Keeps a case's large operands for the next.
#include "gpukit/harness/spare_memory.hpp"

#include <algorithm>
#include <functional>

#include "gpukit/simd/memory.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {

std::shared_ptr<std::byte> SpareMemory::allocate(Device& device, Residence residence,
                                                 std::int64_t bytes) {
  if (bytes < least_bytes || device.info().is_device()) return device.allocate(residence, bytes);
  std::ranges::sort(pieces_, {}, &Piece::bytes);
  for (const Piece& piece : pieces_) {
    if (piece.is_unused() && piece.device == &device && piece.bytes >= bytes) return piece.memory;
  }
  release_unused();

  // Arrays of one size differ by their guards and offsets.
  const std::int64_t room = bytes + least_bytes / 32;
  std::int64_t held = room;
  for (const Piece& piece : pieces_) held += piece.bytes;
  if (held > most_bytes_) return device.allocate(residence, bytes);
  return pieces_.emplace_back(Piece{device.allocate(residence, room), room, &device}).memory;
}

void SpareMemory::release_unused() { std::erase_if(pieces_, std::mem_fn(&Piece::is_unused)); }

std::int64_t spare_memory_limit() {
  return simd::has_one_memory_node() ? available_memory_bytes() / 16 : 0;
}

}  // namespace gpukit
