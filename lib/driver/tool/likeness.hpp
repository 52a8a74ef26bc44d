// Compares a View with its recorded state, and carries the recorded values over.
#pragma once

#include <cmath>

#include "driver/tool/inspection.hpp"
#include "driver/tool/lanes.hpp"

namespace gpukit {

/// What a difference may be put down to.
struct Leeway {
  RealTolerance tolerance;
  Likeness jitter = {};          ///< What jitter did to the recorded state.
  double most_noise = INFINITY;  ///< A larger error does not count towards `Likeness::noise`.
};

/// A real's error is relative to the larger of its two values and its lane's typical one. Pointers
/// and unwritten bytes are passed over. Both states have the same size.
Likeness compare_states(ConstByteSpan recorded, ConstByteSpan seen, const Lanes& lanes,
                        const Leeway& leeway);

/// Overwrites what differs, but for pointers and unwritten bytes. If the View is `reordered`, each
/// real gets the recorded one of its own rank.
void take_over(ConstByteSpan recorded, ByteSpan seen, const Lanes& lanes, Agreement agreement);

/// Flips one bit of half the reals, other than zeros.
void jitter_reals(ByteSpan bytes, const Lanes& lanes, Jitter jitter, std::uint64_t seed);

}  // namespace gpukit
