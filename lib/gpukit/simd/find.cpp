// Counts, marks and lists the selected elements.
#include "gpukit/simd/find.hpp"

#include <bit>

#include "gpukit/simd/reduce.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/find.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

constexpr std::int64_t word_bits = 64;
static_assert(std::endian::native == std::endian::little, "marks are also read as bytes");

template <class T>
HWY_INLINE std::uint64_t mark_word(const T* x, T threshold) {
  std::uint64_t word = 0;
  for (std::int64_t i = 0; i < word_bits; i += lanes<T>) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(Tag<T>(), hn::Gt(load(x + i), splat(threshold)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << i;
  }
  return word;
}

template <class T>
std::int64_t mark_greater(std::uint64_t* marks, const T* x, std::int64_t n, T threshold) {
  std::int64_t count = 0;
  const auto mark = [&](std::int64_t word) HWY_ATTR {
    marks[word] = mark_word(x + word * word_bits, threshold);
    count += std::popcount(marks[word]);
  };
  const std::int64_t words = n / word_bits;
  const std::int64_t part = words / read_streams;
  for (std::int64_t word = 0; word < part; ++word) {
    for (int k = 0; k < read_streams; ++k) mark(k * part + word);
  }
  for (std::int64_t word = part * read_streams; word < words; ++word) mark(word);
  x += words * word_bits;
  n -= words * word_bits;
  if (n == 0) return count;
  std::uint64_t word = 0;
  for (std::int64_t i = 0; i < n; ++i) word |= std::uint64_t{x[i] > threshold} << i;
  marks[words] = word;
  return count + std::popcount(word);
}

template <class T>
std::int64_t count_greater(const T* x, std::int64_t n, T threshold) {
  const auto above = [&](std::int64_t i) HWY_ATTR { return hn::Gt(load(x + i), splat(threshold)); };
  std::int64_t count = 0;
  const std::int64_t part = n / (lanes<T> * read_streams) * lanes<T>;
  for (std::int64_t i = 0; i < part; i += lanes<T>) {
    for (int k = 0; k < read_streams; ++k) count += hn::CountTrue(Tag<T>(), above(k * part + i));
  }
  std::int64_t i = part * read_streams;
  for (; i + lanes<T> <= n; i += lanes<T>) count += hn::CountTrue(Tag<T>(), above(i));
  if (i < n && i > 0) {
    // The last vector overlaps the one before.
    const auto counted = hn::FirstN(Tag<T>(), i + lanes<T> - n);
    return count + hn::CountTrue(Tag<T>(), hn::AndNot(counted, above(n - lanes<T>)));
  }
  for (; i < n; ++i) count += x[i] > threshold;
  return count;
}

// Indices are compressed as 16-bit offsets, eight to a store, and widened afterwards. Compressing
// 64-bit lanes would take more stores, none of them aligned or fit to stream.

using Offset = std::uint16_t;

/// For each byte of marks, the positions of its set bits.
alignas(line_bytes) constexpr auto set_bits = [] {
  std::array<std::array<Offset, 8>, 256> table{};
  for (int byte = 0; byte < 256; ++byte) {
    int count = 0;
    for (Offset bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// Returns the end of the offsets. Up to eight more are written past it.
HWY_INLINE Offset* compress(Offset* out, const std::uint8_t* marks, std::int64_t bytes) {
  const hn::CappedTag<Offset, 8> tag;
  auto base = hn::Zero(tag);
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < bytes; ++i) {
    const std::uint32_t byte = marks[i];
    for (std::size_t lane = 0; lane < 8; lane += hn::Lanes(tag)) {
      hn::StoreU(base + hn::LoadU(tag, set_bits[byte].data() + lane), tag, out + lane);
    }
    out += std::popcount(byte);
    base = base + hn::Set(tag, 8);
  }
  return out;
}

/// Reads up to a vector past the last offset.
struct Indices : Generated<Indices> {
  const Offset* offsets;
  std::int64_t start;

  HWY_INLINE Vector<std::int64_t> operator()(std::int64_t i) const {
    return load_as<std::int64_t>(offsets + i) + splat(start);
  }
};

std::int64_t list_marked(std::int64_t* out, const std::uint64_t* marks, std::int64_t n,
                         std::int64_t first, Store store) {
  constexpr std::int64_t tile = 8192;
  constexpr std::int64_t slack = 8;
  alignas(line_bytes) std::array<Offset, tile + slack> offsets;
  std::int64_t count = 0;
  for (std::int64_t begin = 0; begin < n; begin += tile) {
    const std::int64_t length = std::min(tile, n - begin);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(marks) + begin / 8;
    Offset* end = compress(offsets.data(), bytes, (length + 7) / 8);
    while (end != offsets.data() && end[-1] >= length) --end;
    std::fill_n(end, slack, 0);
    const std::int64_t found = end - offsets.data();
    write(out + count, found, store, Indices{{}, offsets.data(), first + begin});
    count += found;
  }
  return count;
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

template <class T>
std::int64_t count_greater(const T* x, std::int64_t n, T threshold) {
  return GPUKIT_DISPATCH(count_greater<T>)(x, n, threshold);
}

template <class T>
std::int64_t mark_greater(std::uint64_t* marks, const T* x, std::int64_t n, T threshold) {
  return GPUKIT_DISPATCH(mark_greater<T>)(marks, x, n, threshold);
}

std::int64_t list_marked(std::int64_t* out, const std::uint64_t* marks, std::int64_t n,
                         std::int64_t first, Store store) {
  return GPUKIT_DISPATCH(list_marked)(out, marks, n, first, store);
}

GPUKIT_INSTANTIATE_SUMMABLE(count_greater);
GPUKIT_INSTANTIATE_SUMMABLE(mark_greater);

}  // namespace gpukit::simd
#endif
