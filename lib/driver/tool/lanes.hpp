// Guesses from a View's bytes which of them are reals, since Kokkos tells a tool no types.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>

#include "driver/tool/contents.hpp"

namespace gpukit {

/// What 4 bytes hold. Both halves of a `double` are `f64`. Whatever is no real is an `integer`.
enum class Lane : std::uint8_t { integer, f32, f64 };

/// The pattern that repeats through a View, as an array of structs has one.
struct Lanes {
  static constexpr std::size_t most = 32;

  std::size_t period = 2;  ///< Even.
  std::array<Lane, most> kinds = {};
  /// Of a real: the median magnitude of its distinct values, leaving out 0.
  std::array<double, most> typical = {};
  std::size_t element_bytes = 4;  ///< Of the one type that it holds, or else of its struct.

  bool is_well_founded = false;  ///< On many distinct values.

  [[nodiscard]] std::size_t lane_at(std::size_t offset) const { return offset / 4 % period; }
  [[nodiscard]] bool is_uniform() const;
  [[nodiscard]] bool has_reals() const;
};

/// From two states of one View, which may be the same.
Lanes guess_lanes(ConstByteSpan one, ConstByteSpan other);

/// A guess costs more than to compare a small View. So one that is well founded serves a few times.
class RecentLanes {
 public:
  const Lanes& of(std::uint64_t view, ConstByteSpan one, ConstByteSpan other);

 private:
  std::map<std::uint64_t, std::pair<Lanes, int>>
      guesses_;  ///< By View, with the uses that are left.
};

}  // namespace gpukit
