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
#include <utility>

#include "gpukit/simd/detail/wrapping.hpp"
#include "gpukit/simd/memory.hpp"
#include "gpukit/simd/target.hpp"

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
constexpr Streams streams_for(int parts, std::int64_t part, std::int64_t piece,
                              std::size_t longest_part_bytes = 16 << 10) {
  return part * sizeof(T) <= longest_part_bytes ? Streams{parts, piece} : Streams{1, part};
}

template <class T>
HWY_INLINE Vector<T> load(const T* x) {
  return hn::LoadU(Tag<T>(), x);
}

/// For a vector that is used several times. g++ would load it again for each use, though loads are
/// what limits these kernels.
template <class T>
HWY_INLINE Vector<T> load_once(const T* x) {
  Vector<T> vector = load(x);
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

/// As `__builtin_prefetch` numbers them.
enum class Cache { second = 2, first = 3 };

/// Asks for the line that lies `bytes` further on, which need not exist.
template <Cache Level = Cache::second>
HWY_INLINE void read_ahead(const void* address, std::int64_t bytes) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(address) + bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved past its array.
  __builtin_prefetch(reinterpret_cast<const char*>(ahead), 0, static_cast<int>(Level));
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

template <class Source>
using TagOf = hn::DFromV<decltype(std::declval<const Source&>()(0))>;
template <class Source>
inline constexpr std::int64_t width_of = hn::MaxLanes(TagOf<Source>());

/// The lines of an output beyond the first-level cache may be asked for this far ahead.
inline constexpr std::int64_t write_ahead_bytes = 512;

/// A load waits for a recent store whose address ends in the same 12 bits. An output that lies just
/// past an input in that sense, as arrays of one size often do, is thus better written backwards.
template <class T, std::size_t N>
HWY_INLINE bool is_better_backwards(const T* out, const std::array<const T*, N>& inputs) {
  constexpr std::uintptr_t page = 4096;
  std::uintptr_t behind = page;
  std::uintptr_t ahead = page;
  for (const T* in : inputs) {
    const auto gap = reinterpret_cast<std::uintptr_t>(out) - reinterpret_cast<std::uintptr_t>(in);
    behind = std::min(behind, (gap - 1) % page);
    ahead = std::min(ahead, ~gap % page);
  }
  return behind < ahead;
}

template <std::int64_t Length, bool Backwards = false, class T, class Source>
HWY_INLINE void write_group(T* out, std::int64_t i, const Source& source) {
#pragma GCC unroll 4
  for (std::int64_t k = 0; k < Length; k += width_of<Source>) {
    const std::int64_t at = i + (Backwards ? Length - width_of<Source> - k : k);
    hn::Store(source(at), TagOf<Source>(), out + at);
  }
}

/// Writes aligned vectors from element `i`, a few at a time, and returns where they end.
template <class T, class Source>
HWY_INLINE std::int64_t write_groups(T* out, std::int64_t i, std::int64_t end, Store store,
                                     const Source& source) {
  if constexpr (requires { source.op.write_groups(out, source.inputs[0], i, end); }) {
    return source.op.write_groups(out, source.inputs[0], i, end);
  } else {
    constexpr std::int64_t size = sizeof(T);
    constexpr std::int64_t line = line_bytes / size;
    constexpr std::int64_t four = 4 * width_of<Source>;
    if (HWY_UNLIKELY(store == Store::far || end > most_near_output_bytes / size)) {
      const std::int64_t asks_until = detail::is_intel ? end - write_ahead_bytes / size : 0;
#pragma GCC unroll 1
      for (; i < asks_until; i += line) {
        read_ahead<Cache::first>(out + i, write_ahead_bytes);
        write_group<line>(out, i, source);
      }
    } else if constexpr (requires { source.inputs; }) {
      if (detail::is_intel && end > 2048 / size && is_better_backwards(out, source.inputs)) {
        const std::int64_t last = end - ((end - i) & (four - 1));
#pragma GCC unroll 1
        for (std::int64_t at = last - four; at >= i; at -= four) {
          write_group<four, true>(out, at, source);
        }
        return last;
      }
    }
#pragma GCC unroll 1
    for (; i + four <= end; i += four) write_group<four>(out, i, source);
    return i;
  }
}

/// Out of line, since its buffers would cost every call a frame.
template <class T, class Source>
HWY_NOINLINE void write_part(T* out, std::int64_t begin, std::int64_t end, const Source source) {
  for (std::int64_t i = begin; i < end; i += width_of<Source>) {
    const std::int64_t count = std::min(width_of<Source>, end - i);
    T values[width_of<Source>];
    hn::StoreU(source.first(i, count), TagOf<Source>(), values);
    std::copy_n(values, count, out + i);
  }
}

template <class T, class Source>
HWY_NOINLINE void write_streaming(T* out, std::int64_t n, const Source source) {
  const WholeLines lines = whole_lines(out, n);
  if (lines.begin > 0) write_part(out, 0, lines.begin, source);
#pragma GCC unroll 4
  for (std::int64_t i = lines.begin; i < lines.end; i += width_of<Source>) {
    hn::Stream(source(i), TagOf<Source>(), out + i);
  }
  if (lines.end < n) write_part(out, lines.end, n, source);
}

template <class T, class Source>
HWY_INLINE void write(T* out, std::int64_t n, Store store, const Source source) {
  constexpr std::int64_t width = width_of<Source>;
  if (HWY_UNLIKELY(store == Store::streaming)) return write_streaming(out, n, source);
  if (HWY_UNLIKELY(n < width)) return write_part(out, 0, n, source);
  // Ends that are not aligned overlap the vectors between them. They are computed before
  // anything is stored, so that an output may be its own input.
  const std::int64_t begin = until_line(out) & (width - 1);
  const std::int64_t end = n - ((n - begin) & (width - 1));
  const bool is_ragged = end - begin < n;
  const auto head = HWY_UNLIKELY(is_ragged) ? source(0) : hn::Zero(TagOf<Source>());
  const auto tail = HWY_UNLIKELY(is_ragged) ? source(n - width) : hn::Zero(TagOf<Source>());
#pragma GCC unroll 1
  for (std::int64_t i = write_groups(out, begin, end, store, source); i < end; i += width) {
    hn::Store(source(i), TagOf<Source>(), out + i);
  }
  if (HWY_UNLIKELY(is_ragged)) {
    hn::StoreU(head, TagOf<Source>(), out);
    hn::StoreU(tail, TagOf<Source>(), out + n - width);
  }
}

/// A base for sources that read no memory, and so can make a whole vector anywhere.
template <class Source>
struct Generated {
  HWY_INLINE auto first(std::int64_t i, std::int64_t /*count*/) const {
    return static_cast<const Source&>(*this)(i);
  }
};

/// Spare lanes repeat the first element, which keeps them off any slow path that it is not on.
template <class T, class D = Tag<T>>
HWY_INLINE hn::Vec<D> load_first(const T* x, std::int64_t count) {
  T elements[hn::MaxLanes(D())];
  hn::StoreU(hn::Set(D(), *x), D(), elements);
  std::memcpy(elements, x, count * sizeof(T));
  return hn::LoadU(D(), elements);
}

/// The source that applies `op` to one vector, of at most so many `Bytes`, from each input.
template <std::size_t Bytes, class Op, class T, std::size_t... Input>
struct Mapped {
  using D = hn::CappedTag<T, std::min<std::size_t>(Bytes / sizeof(T), lanes<T>)>;
  [[no_unique_address]] Op op;
  std::array<const T*, sizeof...(Input)> inputs;

  HWY_INLINE auto operator()(std::int64_t i) const {
    return op(hn::LoadU(D(), inputs[Input] + i)...);
  }
  HWY_INLINE auto first(std::int64_t i, std::int64_t count) const {
    return op(load_first<T, D>(inputs[Input] + i, count)...);
  }
};

template <std::size_t Bytes = line_bytes, class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x) {
  write(out, n, store, Mapped<Bytes, Op, T, 0>{op, {x}});
}

template <class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x, const T* y) {
  write(out, n, store, Mapped<line_bytes, Op, T, 0, 1>{op, {x, y}});
}

template <class Op, class T>
HWY_INLINE void map(T* out, std::int64_t n, Store store, Op op, const T* x, const T* y,
                    const T* z) {
  write(out, n, store, Mapped<line_bytes, Op, T, 0, 1, 2>{op, {x, y, z}});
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
