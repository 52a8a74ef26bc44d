// Every figure that a verdict depends on, with its reason.
#pragma once

#include <cstddef>

namespace gpukit {

// Error rates

/// The chance of a false slowdown that all cases of a job share. A gate that cries wolf more often
/// gets switched off.
inline constexpr double false_alarm_rate = 0.01;

/// The chance that a reported interval misses on one given side, which makes it the usual 95%.
inline constexpr double interval_tail = 0.025;

// What no noise excuses

/// A case that takes this many times as long never passes: users would call that pass a lie.
inline constexpr double far_slower = 1.5;

/// The same for a lone stored time, since one process is often half as slow again by chance.
inline constexpr double far_slower_alone = 2;

// Noise

/// The fewest rounds, or runs, whose median one stray cannot decide.
inline constexpr std::size_t least_repeats = 3;

/// The share of values that is set aside at each end, since a neighbour's burst spoils whole
/// rounds.
inline constexpr double trim = 0.2;

/// The degrees of freedom of a lone time's noise. Blips make its tails far heavier than the normal.
inline constexpr double blip_freedom = 3;

/// What a suite's other cases are worth, in degrees of freedom, as evidence of one case's noise.
inline constexpr double borrowed_freedom = 8;

/// Stored runs never count as steadier than this, since a coarse clock can make them all agree.
inline constexpr double least_noise = 0.005;

}  // namespace gpukit
