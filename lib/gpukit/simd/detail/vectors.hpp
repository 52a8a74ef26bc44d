// Vector types, and the loops that write a range. Included once for each target.
#if defined(GPUKIT_SIMD_VECTORS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUKIT_SIMD_VECTORS_HPP
#undef GPUKIT_SIMD_VECTORS_HPP
#else
#define GPUKIT_SIMD_VECTORS_HPP
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "gpukit/simd/detail/wrapping.hpp"
#include "gpukit/simd/memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpukit::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using detail::Wrapping;

template <class T>
using Tag = hn::ScalableTag<T>;
/// A struct that holds vectors must be built with braces. g++ compiles its implicit constructor for
/// the baseline CPU, where it cannot call that of a NEON vector.
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr std::int64_t lanes = hn::MaxLanes(Tag<T>());

inline constexpr std::int64_t line_bytes = 64;

/// A core keeps more reads in flight when its prefetcher follows several streams, so a kernel that
/// only reads cuts its input into this many parts and walks them side by side.
inline constexpr int read_streams = 4;

/// Where those parts lie: piece j of part k starts at `j * spread + k * gap`.
struct Streams {
  std::int64_t spread;
  std::int64_t gap;
};

/// A short input is often one row of many. Its parts then take turns, so that it is one stream with
/// the rows around it.
template <class T>
constexpr Streams streams_for(int parts, std::int64_t part, std::int64_t piece) {
  return part * sizeof(T) <= 16 << 10 ? Streams{parts, piece} : Streams{1, part};
}

template <class T>
HWY_INLINE Vector<T> load(const T* x) {
  return hn::LoadU(Tag<T>(), x);
}

/// Asks for the line that lies `bytes` further on, which need not exist, in the second-level cache.
HWY_INLINE void read_ahead(const void* address, std::int64_t bytes) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(address) + bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array.
  __builtin_prefetch(reinterpret_cast<const char*>(ahead), 0, 2);
}

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

/// Fills a vector of `Lane` from elements that may be narrower, keeping their signs.
template <class Lane, class T>
HWY_INLINE Vector<Lane> load_as(const T* x) {
  const auto narrow = hn::LoadU(hn::Rebind<T, Tag<Lane>>(), x);
  if constexpr (sizeof(T) == sizeof(Lane)) {
    return hn::BitCast(Tag<Lane>(), narrow);
  } else if constexpr (std::is_floating_point_v<T>) {
    return hn::PromoteTo(Tag<Lane>(), narrow);
  } else {
    const Tag<std::make_signed_t<Lane>> wide;
    if constexpr (sizeof(Lane) == 8 && sizeof(T) < 4) {  // Highway 1.0 needs two steps.
      const hn::Rebind<std::int32_t, Tag<Lane>> between;
      return hn::BitCast(Tag<Lane>(), hn::PromoteTo(wide, hn::PromoteTo(between, narrow)));
    } else {
      return hn::BitCast(Tag<Lane>(), hn::PromoteTo(wide, narrow));
    }
  }
}

template <class T>
HWY_INLINE std::array<T, lanes<T>> to_array(Vector<T> vector) {
  std::array<T, lanes<T>> elements;
  hn::StoreU(vector, Tag<T>(), elements.data());
  return elements;
}

/// The elements from `out` up to the next start of a cache line.
template <class T>
std::int64_t until_line(const T* out) {
  const auto bytes = -reinterpret_cast<std::uintptr_t>(out) % line_bytes;
  return static_cast<std::int64_t>(bytes / sizeof(T));
}

/// The part of an output that can be streamed. A line that is streamed only in part costs more
/// than it saves, so this is made of whole lines.
struct WholeLines {
  std::int64_t begin;
  std::int64_t end;
};

template <class T>
WholeLines whole_lines(const T* out, std::int64_t n) {
  constexpr std::int64_t per_line = line_bytes / sizeof(T);
  const std::int64_t begin = std::min(n, until_line(out));
  return {begin, begin + (n - begin) / per_line * per_line};
}

// A `Source` makes the values of an output: `source(i)` is the vector that starts at element i, and
// `source.first(i, count)` one of which only `count` lanes exist. Sources hold no vectors, since
// compilers disagree on how to pass those inside a struct.

template <class T, class Source>
HWY_NOINLINE void write_cached(T* out, std::int64_t begin, std::int64_t end, const Source source) {
  constexpr std::int64_t width = lanes<T>;
  if (end - begin < width) {
    std::copy_n(to_array<T>(source.first(begin, end - begin)).data(), end - begin, out + begin);
    return;
  }
  // The two ends overlap the aligned vectors between them. They are computed before anything is
  // stored, so that an output may be its own input.
  const Vector<T> head = source(begin);
  const Vector<T> tail = source(end - width);
  std::int64_t i = begin + until_line(out + begin + 1) % width + 1;
#pragma GCC unroll 4
  for (; i < end - width; i += width) hn::Store(source(i), Tag<T>(), out + i);
  hn::StoreU(head, Tag<T>(), out + begin);
  hn::StoreU(tail, Tag<T>(), out + end - width);
}

template <class T, class Source>
HWY_NOINLINE void write_streaming(T* out, std::int64_t n, const Source source) {
  const WholeLines lines = whole_lines(out, n);
  if (lines.begin > 0) write_cached(out, 0, lines.begin, source);
#pragma GCC unroll 4
  for (std::int64_t i = lines.begin; i < lines.end; i += lanes<T>) {
    hn::Stream(source(i), Tag<T>(), out + i);
  }
  if (lines.end < n) write_cached(out, lines.end, n, source);
}

template <class T, class Source>
HWY_INLINE void write(T* out, std::int64_t n, Store store, const Source& source) {
  if (n == 0) return;
  if (store == Store::streaming) return write_streaming(out, n, source);
  write_cached(out, 0, n, source);
}

/// A base for sources that read no memory, and so can make a whole vector anywhere.
template <class Source>
struct Generated {
  HWY_INLINE auto first(std::int64_t i, std::int64_t /*count*/) const {
    return static_cast<const Source&>(*this)(i);
  }
};

/// Spare lanes repeat the first element, which keeps them off any slow path that it is not on.
template <class T>
HWY_INLINE Vector<T> load_first(const T* x, std::int64_t count) {
  auto elements = to_array<T>(splat(*x));
  std::memcpy(elements.data(), x, count * sizeof(T));
  return load(elements.data());
}

/// The source that applies `op` to one vector from each input.
template <class Op, class T, std::size_t... Input>
struct Mapped {
  Op op;
  std::array<const T*, sizeof...(Input)> inputs;

  HWY_INLINE auto operator()(std::int64_t i) const { return op(load(inputs[Input] + i)...); }
  HWY_INLINE auto first(std::int64_t i, std::int64_t count) const {
    return op(load_first(inputs[Input] + i, count)...);
  }
};

template <class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x) {
  write(out, n, store, Mapped<Op, T, 0>{op, {x}});
}

template <class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x, const T* y) {
  write(out, n, store, Mapped<Op, T, 0, 1>{op, {x, y}});
}

template <class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x, const T* y,
                    const T* z) {
  write(out, n, store, Mapped<Op, T, 0, 1, 2>{op, {x, y, z}});
}

struct Plus {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return a + b;
  }
  /// +0 would turn a sum of -0 into +0.
  template <class T>
  static constexpr T identity = static_cast<T>(-0.0);
};

struct Times {
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    return a * b;
  }
  template <class T>
  static constexpr T identity = 1;
};

/// a b + c. Highway 1.0 has `MulAdd` for reals alone.
template <class V>
HWY_INLINE V multiply_add(V a, V b, V c) {
  if constexpr (std::is_floating_point_v<hn::TFromV<V>>) {
    return hn::MulAdd(a, b, c);
  } else {
    return a * b + c;
  }
}

}  // namespace gpukit::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
