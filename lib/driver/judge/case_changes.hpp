// The changes of one case, over all the kinds of hardware that run it.
#pragma once

#include <optional>
#include <vector>

#include "driver/judge/shifts.hpp"
#include "driver/stats/steps.hpp"

namespace gpukit {

/// One case on one kind of hardware.
struct KindSeries {
  std::vector<std::size_t> places;  ///< Of its runs, among those of the program.
  std::vector<double> times;        ///< Their logarithms.
  std::vector<double> logs;  ///< The same, without the noise that the case shares with others.
  Cuts cuts = {};
  std::optional<std::size_t> unproven_cut = {};
  double noise = 0;

  /// How many of its runs come before a place.
  [[nodiscard]] std::size_t runs_before(std::size_t place) const;
};

/// A change as one kind of hardware shows it.
struct Sighting {
  std::size_t kind = 0;
  Shift shift;
};

struct CaseChange {
  std::vector<Sighting> sightings;
  /// The places, among the program's runs, that may be the first to have it.
  std::size_t first = 0;
  std::size_t likeliest = 0;
  std::size_t last = 0;
  double rise = 0;
  bool is_creep = false;
  bool is_proven = false;
  bool holds = false;
};

/// Holds together what each kind has found, and searches all kinds as one for what none has runs
/// enough to prove. `threshold` is a logarithm, and `recent` a count of jobs, which start at the
/// place `first_recent`.
std::vector<CaseChange> changes_of_case(std::vector<KindSeries>& kinds, const StepSearch& search,
                                        double threshold, std::size_t recent,
                                        std::size_t first_recent);

}  // namespace gpukit
