// A hash of an operand's memory.
#include "gpukit/harness/digest.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "gpukit/harness/footprint.hpp"

namespace gpukit {
namespace {

constexpr std::int64_t sampled_pieces = 256;
constexpr std::int64_t piece_bytes = 16 << 10;

/// In independent lanes, to keep up with the caches. Each step can be undone, so a change to any
/// one word changes the result.
std::uint64_t hash_bytes(std::uint64_t key, const std::byte* data, std::int64_t bytes) {
  using Lanes = std::array<std::uint64_t, 4>;
  constexpr std::int64_t step = sizeof(Lanes);
  Lanes lanes = {};
  const auto mix = [&](const std::byte* words) {
    for (std::uint64_t& lane : lanes) {
      std::uint64_t word = 0;
      std::memcpy(&word, words, sizeof word);
      words += sizeof word;
      lane = std::rotl((lane ^ word) * 0x9e3779b97f4a7c15U, 29) + 1;
    }
  };
  std::int64_t done = 0;
  for (; done + step <= bytes; done += step) mix(data + done);
  std::array<std::byte, step> tail = {};
  std::copy(data + done, data + bytes, tail.begin());
  mix(tail.data());
  for (const std::uint64_t lane : lanes) key = reference::hash(key, lane);
  return reference::hash(key, bytes);
}

}  // namespace

std::uint64_t digest_of(const Operand& operand, Device& device, std::uint64_t key) {
  const std::int64_t size = storage_bytes(operand.storage);
  std::vector<std::byte> fetched;
  const auto add = [&](std::int64_t begin, std::int64_t end) {
    begin = std::max<std::int64_t>(begin, 0);
    end = std::min(end, size);
    if (begin >= end) return;
    const std::byte* data = operand.storage.base + begin;
    if (!is_in_reach(device.info(), operand.residence)) {
      fetched.resize(end - begin);
      device.copy(fetched.data(), data, end - begin);
      data = fetched.data();
    }
    key = hash_bytes(key, data, end - begin);
  };

  const std::int64_t first = operand.data() - operand.storage.base;
  const std::int64_t last = first + operand.reach_bytes();
  if (operand.access == Access::scratch) {
    add(0, first);
    add(last, size);
  } else if (size <= sampled_pieces * piece_bytes) {
    add(0, size);
  } else {
    for (const std::int64_t edge : {first, last}) add(edge - piece_bytes, edge + piece_bytes);
    for (std::int64_t piece = 0; piece < sampled_pieces; ++piece) {
      const std::int64_t begin = size / sampled_pieces * piece;
      add(begin, begin + piece_bytes);
    }
  }
  return key;
}

}  // namespace gpukit
