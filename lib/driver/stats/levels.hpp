// The model of stored runs, which `history` and `compare` share.
//
// The logarithm of a case's time is a level, plus noise with heavy tails. Now and then the level
// moves, at a cut.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gpukit {

/// The logarithms of one case's times, oldest first.
using Logs = std::span<const double>;

/// Where each level but the first starts, in ascending order.
using Cuts = std::vector<std::size_t>;

/// The runs from `begin` to before `end`.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] Logs of(Logs logs) const { return logs.subspan(begin, size()); }
};

/// One more than there are cuts.
std::vector<Stretch> levels_of(const Cuts& cuts, std::size_t runs);

/// The level that holds a run.
Stretch level_at(const Cuts& cuts, std::size_t runs, std::size_t run);

/// Each value less the trimmed mean of its level.
std::vector<double> residuals_of(Logs logs, const Cuts& cuts);

/// The standard deviation from run to run. It comes from the upper quartile of neighbours'
/// differences, so that neither steps nor rare blips count.
double noise_of(Logs logs);

/// The change that one lone time must show, in units of its noise, if `cases` share the chance of a
/// false alarm.
double blip_deviations(std::size_t cases);

/// Minus the log-likelihood of a residual, up to a constant.
double misfit_of(double residual, double noise);

/// A cut with the runs beside it, and the levels that those show.
struct Edge {
  /// Takes up to `level_runs` on each side, from within `both`.
  Edge(Logs logs, Stretch both, std::size_t cut);

  [[nodiscard]] double rise() const { return after - before; }

  /// For each place that the cut could have, from `runs.begin` to `runs.end`.
  [[nodiscard]] std::vector<double> misfits(Logs logs, double noise) const;

  Stretch runs;
  std::size_t cut;
  double before;
  double after;
};

/// The edge at `cuts[i]`.
Edge edge_at(Logs logs, const Cuts& cuts, std::size_t i);

/// Of several places for a cut, by their misfits: the likeliest, and those that hold the true one
/// in all but `false_alarm_rate` of cases. Of equally likely ones it takes the last.
struct Whereabouts {
  explicit Whereabouts(const std::vector<double>& misfits);

  std::size_t likeliest = 0;
  std::size_t first = 0;
  std::size_t last = 0;
};

}  // namespace gpukit
