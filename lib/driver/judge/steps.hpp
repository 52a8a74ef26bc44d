// Finds the runs at which one case's time moved to another level.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace gpukit {

/// Anything shorter is a blip.
inline constexpr std::size_t min_level_runs = 3;

/// Where each level but the first starts, in ascending order.
using Cuts = std::vector<std::size_t>;

/// Where the level before `cuts[i]` starts, and where the one after it ends.
inline std::size_t start_before(const Cuts& cuts, std::size_t i) { return i > 0 ? cuts[i - 1] : 0; }
inline std::size_t end_after(const Cuts& cuts, std::size_t i, std::size_t runs) {
  return i + 1 < cuts.size() ? cuts[i + 1] : runs;
}

/// The cuts that can be proved within the levels of `known`, in logarithms of times. The chance of
/// a false cut is shared among `series` series.
Cuts find_cuts(std::span<const double> logs, const Cuts& known, std::size_t series);

/// Moves each cut to the run that best parts the levels beside it, and drops those that part none.
Cuts settled_cuts(std::span<const double> logs, Cuts cuts);

/// Also cuts each short level that is plainly two, as after a partial fix. It has too few runs for
/// ranks to prove that. A series with no cut gets none, so this raises no alarm of its own.
Cuts with_plain_cuts(std::span<const double> logs, Cuts cuts);

/// Whether the values from `cut` on lie on the given side of the others, by a test with no
/// correction. It serves to confirm what other values have proved.
bool confirms_cut(std::span<const double> logs, std::size_t cut, bool rising);

/// The step, in deviations of the noise, that would be found about four times in five if it came
/// halfway through this many runs. Nothing if they are too few for any.
std::optional<double> detectable_step(std::size_t runs, std::size_t series);

}  // namespace gpukit
