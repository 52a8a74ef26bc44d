// Turns a thread's number into addresses, mostly without dividing: GPUs have no divide instruction.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "gpukit/array/detail/plan.hpp"

namespace gpukit::portable {

using detail::Pointers;

/// Divides numbers below 2^31 with a multiply and a shift (Granlund and Montgomery's method).
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Index divisor) : value_(std::max<Index>(divisor, 1)) {
    if (value_ >= small) return;
    shift_ = 31 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value_ - 1)));
    magic_ = static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value_ - 1) / value_);
  }

  GPUKIT_FUNCTION Index value() const { return value_; }

  GPUKIT_FUNCTION Index quotient(Index n) const {
    if (n >= small) return n / value_;
    return static_cast<Index>(std::uint64_t{static_cast<std::uint32_t>(n)} * magic_ >> shift_);
  }

 private:
  static constexpr Index small = Index{1} << 31;
  Index value_ = 1;
  std::uint32_t magic_ = 0;
  int shift_ = 0;
};

/// A `Walk` of N operands, small enough to pass to a kernel.
template <int N>
class Indexer {
 public:
  explicit Indexer(const detail::Walk& walk) : rank_(walk.rank) {
    for (int dim = 0; dim < rank_; ++dim) {
      extents_[dim] = Divisor(walk.extents[dim]);
      std::copy_n(walk.strides[dim], N, strides_[dim]);
    }
  }

  /// The loop has constant bounds, so that it unrolls and the tables stay in kernel parameters.
  GPUKIT_FUNCTION Pointers<N> locate(Pointers<N> origin, Index position) const {
    for (int dim = 0; dim < max_rank; ++dim) {
      if (dim + 1 == rank_) return origin.moved(strides_[dim], position);
      const Index outer = extents_[dim].quotient(position);
      origin = origin.moved(strides_[dim], position - outer * extents_[dim].value());
      position = outer;
    }
    return origin;
  }

 private:
  int rank_;
  Divisor extents_[max_rank];
  Index strides_[max_rank][N] = {};
};

/// Gives each lane `parts` threads, numbered so that neighbouring threads read neighbouring memory.
class LaneGrid {
 public:
  struct Place {
    Index lane;
    Index part;
  };

  LaneGrid(Index lanes, Index parts, bool lanes_first)
      : lanes_(lanes),
        parts_(parts),
        lanes_first_(lanes_first),
        inner_(lanes_first ? lanes : parts) {}

  LaneGrid with_parts(Index parts) const { return {lanes_, parts, lanes_first_}; }
  Index threads() const { return lanes_ * parts_; }
  Index lanes() const { return lanes_; }
  bool lanes_first() const { return lanes_first_; }
  GPUKIT_FUNCTION Index parts() const { return parts_; }

  GPUKIT_FUNCTION Place place(Index thread) const {
    const Index outer = inner_.quotient(thread);
    const Index inner = thread - outer * inner_.value();
    return lanes_first_ ? Place{inner, outer} : Place{outer, inner};
  }

  GPUKIT_FUNCTION Index thread(Index lane, Index part) const {
    return lanes_first_ ? part * lanes_ + lane : lane * parts_ + part;
  }

 private:
  Index lanes_;
  Index parts_;
  bool lanes_first_;
  Divisor inner_;
};

/// A `LinePlan` for kernels.
template <int N>
struct Lines {
  explicit Lines(const detail::LinePlan& plan)
      : origin(Pointers<N>::from(plan.origin)),
        lanes(plan.lanes),
        line(plan.line),
        length(plan.line.size) {}

  GPUKIT_FUNCTION Pointers<N> start_of(Index lane) const { return lanes.locate(origin, lane); }

  Pointers<N> origin;
  Indexer<N> lanes;
  Indexer<N> line;
  Index length;
};

}  // namespace gpukit::portable
