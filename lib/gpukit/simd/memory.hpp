// How kernels write to memory, and the kernels that only move bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace gpukit::simd {

/// A `streaming` store bypasses the caches, which saves reading each line before overwriting it.
/// A thread that has streamed must call `finish_streaming` before another thread reads the result.
/// A `far` one is cached, for a row of an output that is itself beyond the first-level cache.
enum class Store { cached, far, streaming };

/// A larger output is not in the first-level cache.
inline constexpr std::int64_t most_near_output_bytes = 32 << 10;

/// Orders this thread's streaming stores. Call it once per chunk of work, not per row or tile.
void finish_streaming();

/// The working set, in bytes for each last-level cache, above which streaming pays. The default is
/// four thirds of that cache.
std::int64_t streaming_threshold();
void set_streaming_threshold(std::int64_t bytes);

/// The store for an operation that reads and writes this many bytes over all its threads, which are
/// taken to be spread over the caches. One in place has already read its lines, and needs `cached`.
Store store_for(std::int64_t working_set_bytes, int threads);

/// Whether all memory is equally near to every core.
bool has_one_memory_node();

/// Writes `count` copies of an element of 1, 2, 4, 8 or 16 bytes.
void fill_bytes(void* out, std::int64_t count, const void* element, int element_bytes, Store store);

/// The same for the commonest elements, at less cost for each call.
void fill_words(std::uint32_t* out, std::int64_t count, std::uint32_t word, Store store);
void fill_words(std::uint64_t* out, std::int64_t count, std::uint64_t word, Store store);

/// The ranges may not overlap. To stream the results of any functor, compute a tile of `tile_bytes`
/// on the stack and copy it out; tiles that start on a multiple of 64 in `out` are fastest.
void copy_bytes(void* out, const void* in, std::int64_t bytes, Store store);
inline constexpr std::int64_t tile_bytes = 1024;

template <class T>
inline constexpr bool is_fillable = sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0;

template <class T>
void fill(T* out, std::int64_t n, const T& value, Store store) {
  static_assert(is_fillable<T>, "simd::fill needs an element of 1, 2, 4, 8 or 16 bytes");
  if constexpr (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> word;
    std::memcpy(&word, &value, sizeof(T));
    fill_words(reinterpret_cast<decltype(word)*>(out), n, word, store);
  } else {
    fill_bytes(out, n, &value, sizeof(T), store);
  }
}

template <class T>
void copy(T* out, const T* in, std::int64_t n, Store store) {
  copy_bytes(out, in, n * static_cast<std::int64_t>(sizeof(T)), store);
}

/// Asks the system to back a range with huge pages. Call it before the first touch. It does nothing
/// for a small range, or where the system has none.
void advise_huge_pages(void* data, std::int64_t bytes);

}  // namespace gpukit::simd
