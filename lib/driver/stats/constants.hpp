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

/// A confirmation is sized so that the change that it seeks is missed this seldom.
inline constexpr double miss_rate = 0.1;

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

// Variants of one run

/// The chance of naming a winner that is not the fastest, or of calling a speed-up clear that is
/// none. It fails no job, so it is the usual 5%.
inline constexpr double false_winner_rate = 0.05;

/// With few rounds of unequal noise, Welch's test errs half as often again as it says. So one pair
/// is tested at this rate at most.
inline constexpr double pair_error_rate = 0.03;

/// The order of the cases or the placing of their code can give a lead this small in every round.
inline constexpr double least_lead = 0.01;

// `ab`

/// An unsettled case has its rounds doubled between one look and the next.
inline constexpr int screening_looks = 3;

/// Screening leaves the rest of the time limit to confirmation.
inline constexpr double screening_share = 0.5;

/// A confirmation has pairs enough to show its own spread, and at most so many times `--rounds`.
inline constexpr std::size_t least_confirming_pairs = 24;
inline constexpr std::size_t most_confirming_factor = 40;

/// A part of a program that looks slow gets at least this many pairs, whatever the time.
inline constexpr std::size_t least_program_pairs = 12;
/// While one may be `far_slower`, the job goes on for up to so many times its time limit.
inline constexpr double program_overtime = 2;

// A foreign program's data

/// A View differs if it does so in this many runs of the new side, and in none of so many of the
/// old. A race that both sides share passes for a difference less than once in 100 jobs.
inline constexpr std::size_t differing_runs = 3;
inline constexpr std::size_t steady_runs = 5;

/// A difference that comes and goes is sought in this many runs, and the old side gets more still.
inline constexpr std::size_t most_differing_tries = 9;

/// Like runs may differ this many times the usual tolerance, since atomic sums come in any order.
inline constexpr double repeat_leeway = 100;

/// An error of at most this many times the last is rounding that grows. A fault comes as a leap.
inline constexpr double rounding_growth = 100;

/// A kernel's bytes are given only if pages leave at most this share of them in doubt.
inline constexpr double most_byte_doubt = 0.05;

// `compare`

/// A busy spell moved a median three times as far as the best time drifted, on a shared machine.
inline constexpr double busy_drifts = 3;

/// A new run that is older than the old one by this many seconds was left over, and not just made
/// first.
inline constexpr double stale_seconds = 7 * 24 * 3600;

// `history`

/// With fewer like runs, ranks can prove nothing.
inline constexpr std::size_t least_history_runs = 8;

/// A change of fewer deviations is no step at all: every fourth run makes one like it.
inline constexpr double least_step_deviations = 2;

/// Machines drift, so a level is measured in this many runs beside its edge.
inline constexpr std::size_t level_runs = 30;

/// The scan looks back this far, which keeps its cost linear.
inline constexpr std::size_t scanned_runs = 200;

/// A case's shared noise is the median of this many others, so that no one's step leaks into it.
inline constexpr std::size_t partners = 3;

/// They are sought among this many neighbours, which keeps the cost linear.
inline constexpr std::size_t partner_choice = 128;

/// A case has moved if this many runs all lie beyond the same number before: 1 in 924 by chance.
inline constexpr std::size_t move_runs = 6;

/// Something is a habit once it has happened this often.
inline constexpr std::size_t habit_count = 2;

/// A habit's next move may well be this many times its usual size.
inline constexpr double habit_margin = 1.5;

/// Where small steps add up, one that makes this share of the sum is named alone.
inline constexpr double dominant_share = 0.75;

// `fleet`

/// The standard deviation of normal noise over its median absolute deviation.
inline constexpr double deviation_per_mad = 1.4826;

/// Timings have heavier tails than the normal, however many members and rounds there are.
inline constexpr double most_peer_freedom = 30;

/// One job's reports lie within hours of each other, and those of the night before do not.
inline constexpr double default_max_age_s = 12 * 3600;

}  // namespace gpukit
