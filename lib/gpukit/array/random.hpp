// Uniform and normal random arrays from Philox4x32-10. Nothing here waits.
#pragma once

#include <atomic>
#include <cstdint>

#include "gpukit/array/detail/philox.hpp"
#include "gpukit/array/transform.hpp"

namespace gpukit {

/// An element depends only on the seed, the number of earlier calls and its row-major position: not
/// on the backend, the threads or the strides. Threads may share a generator.
class RandomGenerator {
 public:
  /// `calls` resumes a generator that has been used that often.
  explicit RandomGenerator(std::uint64_t seed = 0, std::uint64_t calls = 0)
      : seed_(seed), calls_(calls) {}
  RandomGenerator(const RandomGenerator& other) : seed_(other.seed()), calls_(other.calls()) {}
  RandomGenerator& operator=(const RandomGenerator& other) {
    seed_ = other.seed();
    calls_ = other.calls();
    return *this;
  }

  std::uint64_t seed() const { return seed_; }
  std::uint64_t calls() const { return calls_; }
  simd::RandomSequence next_sequence() { return {seed_, calls_++}; }

 private:
  std::uint64_t seed_;
  std::atomic<std::uint64_t> calls_;
};

/// Starts with seed 0. Assign to it for another.
inline RandomGenerator& default_generator() {
  static RandomGenerator generator;
  return generator;
}

namespace detail {

/// One thread for each block of a dense array, where a thread for each element would waste most of
/// what Philox gives.
template <class T, Distribution D>
struct FillRandomBlocks {
  using Element = RandomElement<T, D>;

  /// A GPU writes these with one store.
  struct alignas(16) Values {
    T at[Element::per_block];
  };

  simd::RandomSequence sequence;
  T* out;
  Index size;

  GPUKIT_FUNCTION void operator()(Index number) const {
    const RandomBlock block = RandomBlock::at(sequence, number);
    const Index first = number * Element::per_block;
    Values values;
    for (int slot = 0; slot < Element::per_block; ++slot) {
      values.at[slot] = Element::from(block, slot);
    }
    if (first + Element::per_block <= size && reinterpret_cast<std::uintptr_t>(out) % 16 == 0) {
      *reinterpret_cast<Values*>(out + first) = values;
      return;
    }
    for (int slot = 0; slot < Element::per_block; ++slot) {
      if (first + slot < size) out[first + slot] = values.at[slot];
    }
  }
};

template <Distribution D, class Exec, class Out>
void fill_random(const Exec& exec, const char* label, const Out& out, RandomGenerator& generator) {
  using T = ValueOf<Out>;
  const RandomElement<T, D> element{generator.next_sequence()};
  if constexpr (portable::serves<Exec>) {
    const bool by_blocks =
        is_host_backend<Exec> ? !shortcuts_allowed() && !out.memory().of_gpu : out.memory().of_gpu;
    if (by_blocks && out.is_dense() && !out.empty()) {
      portable::launch(exec, label, portable::divide_up(out.size(), element.per_block),
                       FillRandomBlocks<T, D>{element.sequence, out.data(), out.size()});
      return portable::note_path(true);
    }
  }
  detail::apply(exec, label, false, out, element);
}

}  // namespace detail

/// Reals, and both parts of a complex number, lie in [0, 1). Integers cover their whole range.
template <ExecutionSpace Exec, ArrayLike Out>
void fill_uniform(const Exec& exec, const Out& out,
                  RandomGenerator& generator = default_generator()) {
  using T = ValueOf<Out>;
  static_assert(std::is_integral_v<T> || simd::is_real<T> || detail::is_complex<T>,
                "uniform values are integers, float, double or complex");
  detail::fill_random<detail::Distribution::uniform>(exec, "gpukit::rand", out, generator);
}

/// Mean 0 and variance 1, for reals and for each part of a complex number.
template <ExecutionSpace Exec, ArrayLike Out>
void fill_normal(const Exec& exec, const Out& out,
                 RandomGenerator& generator = default_generator()) {
  using T = ValueOf<Out>;
  static_assert(simd::is_real<T> || detail::is_complex<T>,
                "normal values are float, double or complex");
  detail::fill_random<detail::Distribution::normal>(exec, "gpukit::randn", out, generator);
}

template <class T, ExecutionSpace Exec>
Array<T, Exec> rand(const Exec& exec, const Shape& shape,
                    RandomGenerator& generator = default_generator(),
                    MemoryKind kind = MemoryKind::device) {
  auto result = allocate<T>(exec, shape, kind);
  fill_uniform(exec, result, generator);
  return result;
}

template <class T, ExecutionSpace Exec>
Array<T, Exec> randn(const Exec& exec, const Shape& shape,
                     RandomGenerator& generator = default_generator(),
                     MemoryKind kind = MemoryKind::device) {
  auto result = allocate<T>(exec, shape, kind);
  fill_normal(exec, result, generator);
  return result;
}

}  // namespace gpukit
