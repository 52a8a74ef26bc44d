// Splits host work into one chunk for each thread. The threads themselves are Kokkos's.
#pragma once

#include <algorithm>

#include "gpukit/array/detail/function_ref.hpp"
#include "gpukit/array/detail/walk.hpp"

namespace gpukit::host {

using detail::FunctionRef;
using detail::Range;

/// Work is counted in bytes that a kernel as cheap as a sum reads. A launch takes a few
/// microseconds, in which the calling thread could have done most of this much alone.
inline constexpr Index least_parallel_work = Index{384} << 10;

/// A launch wakes every thread whether it has work or not, so chunks may be far smaller.
inline constexpr Index least_chunk_work = Index{16} << 10;

/// To write a byte takes about as long as to read this many, since its line is read first.
inline constexpr int store_cost = 2;

/// How many times dearer than a sum or a copy a kernel is taken to be, byte for byte.
inline constexpr int vector_cost = 1;
inline constexpr int loop_cost = 4;
inline constexpr int math_cost = 8;

/// A shorter row does not repay the call of a vector kernel.
inline constexpr Index shortest_vector_row = 16;

/// The most lines that a kernel folds side by side.
inline constexpr Index most_tile_lanes = 2048;

class Pool {
 public:
  /// 1 for small work, which then runs on the calling thread.
  int chunks_for(Index work) const {
    if (work < least_parallel_work) return 1;
    return static_cast<int>(std::min<Index>(threads(), work / least_chunk_work));
  }

  /// Calls `body` with each chunk's number, and returns when all have finished.
  virtual void run(const char* label, int chunks, FunctionRef<void(int)> body) const = 0;

 protected:
  ~Pool() = default;
  virtual int threads() const = 0;
};

/// Nearly equal parts. Large ones start on multiples of 64, so that threads share no cache line.
inline Range chunk_range(Index size, int chunks, int chunk) {
  if (chunks == 1) return {0, size};
  const Index each = size / chunks;
  const auto edge = [&](Index number) {
    const Index exact = number * each + std::min(number, size % chunks);
    return number < chunks && each >= 1024 ? exact / 64 * 64 : exact;
  };
  return {edge(chunk), edge(chunk + 1)};
}

}  // namespace gpukit::host
