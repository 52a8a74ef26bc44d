// A pretend card, for the host side of a CUDA program. It runs no kernel. It ends the program with
// a message if the host touches memory that it may not, and it refuses what a real card refuses.
//
// PRETEND_CUDA_CARDS says how many cards there are. PRETEND_CUDA_TRACE names a file that gains a
// line for each context and each launch.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace pretend_cuda {

inline constexpr std::size_t card_bytes = std::size_t{80} << 30;

/// The host never reaches `device` memory, and the others only while the card is idle.
enum class Kind { device, pinned, managed };

/// Null if the card is full.
void* allocate(std::size_t bytes, Kind kind);
void release(void* block);
std::size_t free_bytes();
std::optional<Kind> kind_of(const void* address);

/// Where the card finds these bytes. They must lie within one block, or in ordinary memory.
std::byte* reach(const void* address, std::size_t bytes);

/// From the moment that work is enqueued until the host has waited for it.
void set_busy(bool is_busy);

void trace(const std::string& line);

}  // namespace pretend_cuda
