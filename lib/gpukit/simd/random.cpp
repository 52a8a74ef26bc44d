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

constexpr std::int64_t width = lanes<std::uint64_t>;
constexpr std::int64_t block_bytes = 16;
constexpr std::uint32_t multiplier0 = 0xD2511F53;
constexpr std::uint32_t multiplier1 = 0xCD9E8D57;

/// One block to a lane. Each word sits in the low half of 64 bits, where the widening multiply
/// takes it from; the high halves hold leftovers.
struct Blocks {
  Words w0, w1, w2, w3;
};

HWY_INLINE Words multiply_low(Words words, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(Tag<std::uint32_t>(), words), splat(factor));
}

/// A shuffle, since Intel's cores shift on the unit that also multiplies.
HWY_INLINE Words swap_halves(Words words) {
#if HWY_TARGET == HWY_SCALAR
  return hn::RotateRight<32>(words);
#else
  return hn::BitCast(Tag<std::uint64_t>(),
                     hn::Shuffle2301(hn::BitCast(Tag<std::uint32_t>(), words)));
#endif
}

struct Keys {
  Words k0, k1;
};

HWY_INLINE Keys round_keys(std::uint64_t seed, std::uint64_t round) {
  return {splat(seed + round * 0x9E3779B9), splat((seed >> 32) + round * 0xBB67AE85)};
}

HWY_INLINE Blocks philox_round(const Blocks& in, const Keys& keys) {
  const Words product0 = multiply_low(in.w0, multiplier0);
  const Words product1 = multiply_low(in.w2, multiplier1);
  return {swap_halves(product1) ^ (in.w1 ^ keys.k0), product1,
          swap_halves(product0) ^ (in.w3 ^ keys.k1), product0};
}

/// Which of a vector's blocks each lane holds. In this order, the words come together for the
/// store without crossing a 16-byte border.
constexpr auto block_of_lane = [] {
  std::array<std::uint64_t, width> blocks{};
  for (int lane = 0; lane < width; ++lane) blocks[lane] = lane / 2 + lane % 2 * (width / 2);
  return blocks;
}();

/// A swapped product already holds two words of the result side by side.
HWY_INLINE void store_last_round(const Blocks& in, const Keys& keys, std::uint64_t* out) {
  const Tag<std::uint64_t> tag;
  const Words low = splat<std::uint64_t>(0xFFFFFFFF);
  const Words front = swap_halves(multiply_low(in.w2, multiplier1)) ^ ((in.w1 ^ keys.k0) & low);
  const Words back = swap_halves(multiply_low(in.w0, multiplier0)) ^ ((in.w3 ^ keys.k1) & low);
#if HWY_TARGET == HWY_SCALAR
  hn::StoreInterleaved2(front, back, tag, out);
#else
  hn::Store(hn::InterleaveLower(tag, front, back), tag, out);
  hn::Store(hn::InterleaveUpper(tag, front, back), tag, out + width);
#endif
}

/// Vectors that go through the rounds side by side, to hide the multiply's latency. A third needs
/// more than 16 registers.
constexpr int interleaved =
    (HWY_TARGET & (HWY_AVX3 | HWY_NEON | GPUKIT_BASELINE_NEON)) != 0 ? 3 : 2;
constexpr std::int64_t batch_blocks = interleaved * width;

/// Writes at least `count` blocks: a whole number of batches.
HWY_NOINLINE void generate_blocks(std::uint64_t* out, std::uint64_t first, std::int64_t count,
                                  RandomSequence sequence) {
  constexpr std::uint64_t last_round = 9;
  Words counter = load(block_of_lane.data()) + splat(first);
  for (std::int64_t done = 0; done < count; done += batch_blocks) {
    Blocks batch[interleaved]{};
    for (Blocks& blocks : batch) {
      blocks = {counter, swap_halves(counter), splat(sequence.stream),
                splat(sequence.stream >> 32)};
      counter = counter + splat<std::uint64_t>(width);
    }
#pragma GCC unroll 9
    for (std::uint64_t round = 0; round < last_round; ++round) {
      const Keys keys = round_keys(sequence.seed, round);
      for (Blocks& blocks : batch) blocks = philox_round(blocks, keys);
    }
    for (const Blocks& blocks : batch) {
      store_last_round(blocks, round_keys(sequence.seed, last_round), out);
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
    map(out, n, store, UniformReal{}, tile + skipped);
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
