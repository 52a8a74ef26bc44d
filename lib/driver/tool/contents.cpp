// A View's bytes: their poison, and their digest.
#include "driver/tool/contents.hpp"

namespace gpukit {

// Every View is hashed twice for each kernel call, so this is most of an inspection's cost.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("avx2", "default")]]
#endif
ContentDigest
digest_of_contents(ConstByteSpan bytes) {
  using Words = std::uint32_t __attribute__((vector_size(32)));
  constexpr std::size_t chains = 8;  // Enough to hide a multiplication's latency.
  Words hashes[chains] = {};
  Words poisoned = {};
  const auto take = [&](const std::byte* block) __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (std::size_t chain = 0; chain < chains; ++chain) {
      Words words;
      std::memcpy(&words, block + chain * sizeof words, sizeof words);
      const auto is_poison = static_cast<Words>(words == poison_word);
      poisoned -= is_poison;
      // Each step is one to one, so a change to one word always shows.
      const Words mixed = (hashes[chain] + (words & ~is_poison)) * 0x9e3779b1;
      hashes[chain] = mixed ^ (mixed >> 15);
    }
  };
  std::size_t done = 0;
  for (; done + sizeof hashes <= bytes.size(); done += sizeof hashes) take(bytes.data() + done);
  std::byte last[sizeof hashes] = {};
  std::copy(bytes.begin() + static_cast<std::ptrdiff_t>(done), bytes.end(), last);
  take(last);

  ContentDigest digest;
  for (std::size_t lane = 0; lane < sizeof(Words) / sizeof(std::uint32_t); ++lane) {
    for (const Words& hash : hashes) digest.hash = scrambled(digest.hash + hash[lane] + 1);
    digest.poison_words += poisoned[lane];
  }
  return digest;
}

}  // namespace gpukit
