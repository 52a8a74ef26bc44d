// A View's bytes: their poison, and their digest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace gpukit {

using ByteSpan = std::span<std::byte>;
using ConstByteSpan = std::span<const std::byte>;

/// A large, finite number as a `float` or a `double`, and an unlikely one as an integer.
inline constexpr int poison_byte = 0xcb;
inline constexpr std::uint32_t poison_word = 0xcbcbcbcb;

struct ContentDigest {
  std::uint64_t hash = 0;  ///< Poison counts as zero, which is what a record has in its place.
  std::uint64_t poison_words = 0;

  bool operator==(const ContentDigest&) const = default;
};

ContentDigest digest_of_contents(ConstByteSpan bytes);

/// The `T` at `offset`, with zeros for what lies past the end.
template <class T>
T load_at(ConstByteSpan bytes, std::size_t offset) {
  T value{};
  if (offset + sizeof value <= bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  } else if (offset < bytes.size()) {
    std::memcpy(&value, bytes.data() + offset, bytes.size() - offset);
  }
  return value;
}

constexpr std::uint32_t without_poison(std::uint32_t word) {
  return word == poison_word ? 0 : word;
}

/// Spreads every bit over all.
constexpr std::uint64_t scrambled(std::uint64_t value) {
  value = (value ^ (value >> 31)) * 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9;
  return value ^ (value >> 32);
}

}  // namespace gpukit
