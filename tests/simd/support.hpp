// Awkward sizes, guarded buffers and seeded values for the kernels' tests.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <vector>

#include "gpukit/simd/simd.hpp"

namespace gpukit::simd::testing {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint64_t, std::uint8_t;

#define REAL_TYPES float, double
#define ARITHMETIC_TYPES REAL_TYPES, int32_t, int64_t
#define SUMMABLE_TYPES ARITHMETIC_TYPES, int8_t, uint8_t, int16_t, uint64_t

template <class T>
inline constexpr T nan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();

/// A length, a distance in elements from a cache line, and a way to store.
struct Placement {
  int64_t n;
  int64_t offset;
  Store store;
};

inline void on_every_target(const std::function<void()>& test) {
  for (const std::string& target : supported_targets()) {
    CAPTURE(target);
    select_target(target);
    test();
  }
  select_target(supported_targets().front());
}

/// The sizes lie around the widths of vectors, unrolled loops, runs and tiles.
inline void on_every_placement(const std::function<void(const Placement&)>& test) {
  on_every_target([&] {
    for (const int64_t n : {0,  1,  2,  3,  4,   5,   7,   8,   9,   15,   16,   17,   31,
                            33, 63, 64, 65, 127, 129, 255, 385, 513, 1025, 4099, 16391}) {
      for (const Placement placement : {Placement{n, 0, Store::cached},
                                        {n, 3, Store::cached},
                                        {n, 2, Store::far},
                                        {n, 0, Store::streaming},
                                        {n, 1, Store::streaming}}) {
        INFO("n ", n, ", offset ", placement.offset, ", store ", static_cast<int>(placement.store));
        // Once as each maker's cores have it, ending with this machine's.
        for (int turn = 0; turn < 2; ++turn) {
          detail::is_intel = !detail::is_intel;
          test(placement);
        }
      }
    }
  });
}

inline uint64_t scramble(uint64_t x) {
  for (int round = 0; round < 3; ++round) x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15 + 1;
  return x ^ (x >> 32);
}

/// Integers take their whole range. Reals are small whole numbers, so that arithmetic is exact.
template <class T>
T sample(int64_t i, uint64_t seed) {
  const uint64_t bits = scramble(static_cast<uint64_t>(i) + (seed << 40));
  if constexpr (is_real<T>) {
    return static_cast<T>(bits % 30 + 1) * ((bits >> 63) != 0 ? 1 : -1);
  } else {
    return static_cast<T>(bits);
  }
}

/// Seeded elements between two zones of canaries, which are checked when the buffer goes.
template <class T>
class Buffer {
 public:
  explicit Buffer(const Placement& placement, uint64_t seed = 0)
      : n_(placement.n), bytes_((placement.n + placement.offset) * sizeof(T) + 3 * guard, canary) {
    const auto to_line = -reinterpret_cast<std::uintptr_t>(bytes_.data()) % guard;
    data_ = reinterpret_cast<T*>(bytes_.data() + guard + to_line) + placement.offset;
    for (int64_t i = 0; i < n_; ++i) data_[i] = sample<T>(i, seed);
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    const auto intact = [](const void* zone) {
      const auto* first = static_cast<const uint8_t*>(zone);
      return std::count(first, first + guard, canary) == guard;
    };
    CHECK(intact(reinterpret_cast<const uint8_t*>(data_) - guard));
    CHECK(intact(data_ + n_));
  }

  T* data() const { return data_; }
  T& operator[](int64_t i) const { return data_[i]; }

  /// The index of the first element that is not as `expected` says, or -1. Asks in order.
  int64_t first_mismatch(const std::function<T(int64_t)>& expected) const {
    for (int64_t i = 0; i < n_; ++i) {
      if (data_[i] != expected(i)) return i;
    }
    return -1;
  }

 private:
  static constexpr int guard = 64;
  static constexpr uint8_t canary = 0x5A;
  int64_t n_;
  std::vector<uint8_t> bytes_;
  T* data_;
};

/// Exact for the samples: reals have room, and integers wrap.
template <class T>
using Exact = std::conditional_t<is_real<T>, double, uint64_t>;

template <class T>
Exact<T> exact(T value) {
  return static_cast<Exact<T>>(value);
}

}  // namespace gpukit::simd::testing
