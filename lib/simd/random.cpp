// Philox4x32-10 on vectors, and the distributions made from its bits.
#include "gpukit/simd/random.hpp"

#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/random.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>
// Per-target headers must follow the one above.
#include <hwy/contrib/math/math-inl.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

using Words = Vector<std::uint64_t>;

constexpr std::int64_t block_bytes = 16;

/// One block to a lane. Each word sits in the low half of 64 bits, where the widening multiply
/// takes it from; the high halves hold leftovers.
struct Blocks {
  Words w0, w1, w2, w3;
};

HWY_INLINE Words multiply_low(Words words, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(Tag<std::uint32_t>(), words), splat(factor));
}

HWY_INLINE Blocks philox_round(const Blocks& in, Words key0, Words key1) {
  const Words product0 = multiply_low(in.w0, 0xD2511F53);
  const Words product1 = multiply_low(in.w2, 0xCD9E8D57);
  return {hn::ShiftRight<32>(product1) ^ (in.w1 ^ key0), product1,
          hn::ShiftRight<32>(product0) ^ (in.w3 ^ key1), product0};
}

HWY_INLINE Words join_words(Words low, Words high) {
  return (low & splat<std::uint64_t>(0xFFFFFFFF)) | hn::ShiftLeft<32>(high);
}

/// Vectors that go through the rounds side by side, to hide the multiply's latency.
constexpr int interleaved = 3;
constexpr std::int64_t batch_blocks = interleaved * lanes<std::uint64_t>;

/// Writes at least `count` blocks: a whole number of batches.
HWY_NOINLINE void generate_blocks(std::uint64_t* out, std::uint64_t first, std::int64_t count,
                                  RandomSequence sequence) {
  const Tag<std::uint64_t> tag;
  constexpr std::int64_t width = lanes<std::uint64_t>;
  Words counter = hn::Iota(tag, 0) + splat(first);
  for (std::int64_t done = 0; done < count; done += batch_blocks) {
    Blocks batch[interleaved];
    for (Blocks& blocks : batch) {
      blocks = {counter, hn::ShiftRight<32>(counter), splat(sequence.stream),
                splat(sequence.stream >> 32)};
      counter = counter + splat<std::uint64_t>(width);
    }
#pragma GCC unroll 10
    for (std::uint64_t round = 0; round < 10; ++round) {
      const Words key0 = splat(sequence.seed + round * 0x9E3779B9);
      const Words key1 = splat((sequence.seed >> 32) + round * 0xBB67AE85);
      for (Blocks& blocks : batch) blocks = philox_round(blocks, key0, key1);
    }
    for (const Blocks& blocks : batch) {
      hn::StoreInterleaved2(join_words(blocks.w0, blocks.w1), join_words(blocks.w2, blocks.w3), tag,
                            out);
      out += 2 * width;
    }
  }
}

template <class T>
HWY_INLINE Vector<T> to_uniform(Vector<T> slots) {
  constexpr int digits = std::numeric_limits<T>::digits;
  const auto bits = hn::BitCast(Tag<hwy::MakeUnsigned<T>>(), slots);
  const auto top =
      hn::BitCast(Tag<hwy::MakeSigned<T>>(), hn::ShiftRight<8 * sizeof(T) - digits>(bits));
  return hn::ConvertTo(Tag<T>(), top) * splat(T{1} / (std::int64_t{1} << digits));
}

// A distribution writes `n` values from a tile of slots, of which it skips the first few.

struct RawBits {
  template <class T>
  static void emit(T* out, std::int64_t n, T* tile, std::int64_t skipped, Store store) {
    simd::copy(out, tile + skipped, n, store);
  }
};

struct UniformReal {
  template <class V>
  HWY_INLINE V operator()(V slots) const {
    return to_uniform<hn::TFromV<V>>(slots);
  }

  template <class T>
  static void emit(T* out, std::int64_t n, T* tile, std::int64_t skipped, Store store) {
    map<UniformReal, T>(out, n, store, {}, tile + skipped);
  }
};

struct BoxMuller {
  template <class T>
  static void emit(T* out, std::int64_t n, T* tile, std::int64_t skipped, Store store) {
    const Tag<T> tag;
    for (std::int64_t i = 0; i < skipped + n; i += 2 * lanes<T>) {
      Vector<T> u;
      Vector<T> v;
      hn::LoadInterleaved2(tag, tile + i, u, v);
      const auto radius = hn::Sqrt(splat<T>(-2) * hn::Log(tag, splat<T>(1) - to_uniform<T>(u)));
      const auto angle = splat(2 * std::numbers::pi_v<T>) * to_uniform<T>(v);
      hn::StoreInterleaved2(radius * hn::Cos(tag, angle), radius * hn::Sin(tag, angle), tag,
                            tile + i);
    }
    RawBits::emit(out, n, tile, skipped, store);
  }
};

/// A tile is small enough that its stores drain while the next one is computed.
template <class Distribution, class T>
void draw(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store) {
  constexpr std::int64_t per_block = block_bytes / sizeof(T);
  constexpr std::int64_t tile_blocks = 96;
  static_assert(tile_blocks % batch_blocks == 0);
  alignas(line_bytes) std::array<std::uint64_t, 2 * (tile_blocks + batch_blocks)> tile;
  // Every tile but the last ends on a cache line of the output.
  std::int64_t length =
      until_line(out) > 0 && n > tile_blocks ? until_line(out) : tile_blocks * per_block;
  for (std::int64_t done = 0; done < n; done += length, length = tile_blocks * per_block) {
    length = std::min(length, n - done);
    const std::int64_t skipped = (first + done) % per_block;
    const std::int64_t blocks = (skipped + length + per_block - 1) / per_block;
    generate_blocks(tile.data(), (first + done) / per_block, blocks, sequence);
    Distribution::emit(out + done, length, reinterpret_cast<T*>(tile.data()), skipped, store);
  }
}

template <class T>
void uniform(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store) {
  draw<std::conditional_t<is_real<T>, UniformReal, RawBits>>(out, n, first, sequence, store);
}

template <class T>
void normal(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store) {
  draw<BoxMuller>(out, n, first, sequence, store);
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
void uniform(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store) {
  GPUKIT_DISPATCH(uniform<T>)(out, n, first, sequence, store);
}

template <class T>
void normal(T* out, std::int64_t n, std::int64_t first, RandomSequence sequence, Store store) {
  GPUKIT_DISPATCH(normal<T>)(out, n, first, sequence, store);
}

GPUKIT_INSTANTIATE_SUMMABLE(uniform);
GPUKIT_INSTANTIATE_REAL(normal);

}  // namespace gpukit::simd
#endif
