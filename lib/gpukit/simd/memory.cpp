// Fills and copies, as vectors of bytes.
#include "gpukit/simd/memory.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpukit/simd/memory.cpp"
#include "gpukit/simd/detail/dispatch.hpp"

#include <hwy/foreach_target.h>

#include "gpukit/simd/detail/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {
namespace {

/// Sixteen bytes, repeated without end. They are held twice, so that one load rotates them.
struct Pattern : Generated<Pattern> {
  std::array<std::uint8_t, 32> twice;

  HWY_INLINE Vector<std::uint8_t> operator()(std::int64_t i) const {
    alignas(16) std::array<std::uint8_t, 16> rotated;
    std::memcpy(rotated.data(), twice.data() + (i & 15), rotated.size());
    return hn::LoadDup128(Tag<std::uint8_t>(), rotated.data());
  }
};

template <class T>
struct Constant : Generated<Constant<T>> {
  T value;
  HWY_INLINE Vector<T> operator()(std::int64_t /*i*/) const { return splat(value); }
};

template <class Word>
HWY_NOINLINE void fill_words(Word* out, std::int64_t count, Word word, Store store) {
  // As for copies, the C library writes lines without reading them.
  constexpr Word ones = std::numeric_limits<Word>::max() / 255;
  const auto byte = static_cast<std::uint8_t>(word);
  if (count * sizeof(Word) >= 1 << 20 && store != Store::streaming && word == ones * byte) {
    return void(std::memset(out, byte, count * sizeof(Word)));
  }
  write(out, count, store, Constant<Word>{{}, word});
}

/// The fast way, for an element that is aligned like an integer of its size.
template <class Word>
bool fill_as(void* out, std::int64_t count, const void* element, Store store) {
  if (reinterpret_cast<std::uintptr_t>(out) % sizeof(Word) != 0) return false;
  Word word;
  std::memcpy(&word, element, sizeof(Word));
  fill_words(static_cast<Word*>(out), count, word, store);
  return true;
}

void fill_bytes(void* out, std::int64_t count, const void* element, int size, Store store) {
  if (size == 4 && fill_as<std::uint32_t>(out, count, element, store)) return;
  if (size == 8 && fill_as<std::uint64_t>(out, count, element, store)) return;
  if (size == 2 && fill_as<std::uint16_t>(out, count, element, store)) return;
  const auto* bytes = static_cast<const std::uint8_t*>(element);
  if (std::count(bytes, bytes + size, *bytes) == size) {
    return fill_words(static_cast<std::uint8_t*>(out), count * size, *bytes, store);
  }
  Pattern pattern{};
  for (int i = 0; i < 32; i += size) std::memcpy(&pattern.twice[i], element, size);
  write(static_cast<std::uint8_t*>(out), count * size, store, pattern);
}

struct Unchanged {
  HWY_INLINE Vector<std::uint8_t> operator()(Vector<std::uint8_t> x) const { return x; }
};

void copy_bytes(void* out, const void* in, std::int64_t bytes, Store store) {
  if (bytes == 0 || out == in) return;
  // In the caches the C library is ahead: its string instructions write lines without reading them.
  if (store != Store::streaming) return void(std::memcpy(out, in, bytes));
  map(static_cast<std::uint8_t*>(out), bytes, store, Unchanged{},
      static_cast<const std::uint8_t*>(in));
}

}  // namespace
}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpukit::simd {

void finish_streaming() { hwy::FlushStream(); }

void fill_bytes(void* out, std::int64_t count, const void* element, int element_bytes,
                Store store) {
  GPUKIT_DISPATCH(fill_bytes)(out, count, element, element_bytes, store);
}

void fill_words(std::uint32_t* out, std::int64_t count, std::uint32_t word, Store store) {
  GPUKIT_DISPATCH(fill_words<std::uint32_t>)(out, count, word, store);
}

void fill_words(std::uint64_t* out, std::int64_t count, std::uint64_t word, Store store) {
  GPUKIT_DISPATCH(fill_words<std::uint64_t>)(out, count, word, store);
}

void copy_bytes(void* out, const void* in, std::int64_t bytes, Store store) {
  GPUKIT_DISPATCH(copy_bytes)(out, in, bytes, store);
}

}  // namespace gpukit::simd
#endif
