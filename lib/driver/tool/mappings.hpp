// What Linux tells of this process's own memory.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace gpukit {

/// Whether a process could have memory there.
constexpr bool may_be_address(std::uint64_t value) { return value >= 1 << 16 && value >> 52 == 0; }

/// The addresses in use when it is first asked.
class AddressSpace {
 public:
  bool holds(std::uint64_t address);

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ends_and_starts_;
};

/// The word at an address that may be none.
std::optional<std::uint64_t> peek_word(std::uint64_t address);

/// Whether Linux can tell, from now on, which pages are used.
bool forget_used_pages();

/// The bytes, in whole pages, that were used since then and belong to no file.
std::uint64_t used_page_bytes();

}  // namespace gpukit
