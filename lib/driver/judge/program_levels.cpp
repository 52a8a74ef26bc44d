// What the cases and the kinds of hardware of one program tell about each other's changes.
#include "driver/judge/program_levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gpukit {
namespace {

constexpr std::size_t max_busy_runs = 10;
constexpr std::size_t min_busy_cases = 3;

/// One case on one kind of hardware.
struct KindSeries {
  const Runs* runs;
  const Series* series;
  Levels* levels;

  [[nodiscard]] int position(std::size_t i) const { return (*runs)[series->runs[i]]->position; }

  /// Cuts at the first run from `at` on, if the case rose by much of `rise` there.
  void cut_if_it_agrees(int at, double rise) const {
    std::size_t cut = 0;
    while (cut < series->runs.size() && position(cut) < at) ++cut;
    Cuts& cuts = levels->cuts;
    const auto next = std::lower_bound(cuts.begin(), cuts.end(), cut);
    const std::size_t begin = next == cuts.begin() ? 0 : *(next - 1);
    const std::size_t end = next == cuts.end() ? series->runs.size() : *next;
    if (cut == begin || cut == end) return;
    const auto both = std::span(levels->logs).subspan(begin, end - begin);
    if ((level_after(both, cut - begin) - level_before(both, cut - begin)) / rise < 0.5) return;
    cuts.insert(next, cut);
    levels->noise = robust_deviation(residuals_of(levels->logs, cuts));
  }
};

void add_pooled_cuts(const std::vector<KindSeries>& kinds, std::size_t all_series) {
  std::size_t runs = 0;
  std::size_t most = 0;
  for (const KindSeries& kind : kinds) {
    runs += kind.series->runs.size();
    most = std::max(most, kind.series->runs.size());
  }
  if (3 * most > 2 * runs) return;  // The other kinds would add little.

  std::vector<std::pair<int, double>> pooled;
  for (const KindSeries& kind : kinds) {
    const std::vector<double> residuals = residuals_of(kind.levels->logs, kind.levels->cuts);
    // A median would lie on one side of a step in one kind, and on the other side in the next.
    const double centre = trimmed_mean(residuals, 0.1).value;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      pooled.emplace_back(kind.position(i), residuals[i] - centre);
    }
  }
  std::sort(pooled.begin(), pooled.end());
  std::vector<double> logs;
  logs.reserve(pooled.size());
  for (const auto& entry : pooled) logs.push_back(entry.second);

  const Cuts cuts = settled_cuts(logs, find_cuts(logs, {}, all_series));
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const std::size_t begin = start_before(cuts, i);
    const auto both = std::span(logs).subspan(begin, end_after(cuts, i, logs.size()) - begin);
    const double rise = level_after(both, cuts[i] - begin) - level_before(both, cuts[i] - begin);
    for (const KindSeries& kind : kinds) kind.cut_if_it_agrees(pooled[cuts[i]].first, rise);
  }
}

/// How much slower than before them three cases in four were, at least, in these runs.
double shared_rise(const TrackSeries& track, std::size_t first, std::size_t end) {
  std::vector<double> rises;
  for (const Series& series : track.series) {
    const auto index_of = [&](std::size_t run) {
      return static_cast<std::size_t>(std::ranges::lower_bound(series.runs, run) -
                                      series.runs.begin());
    };
    const std::size_t cut = index_of(first);
    const auto logs = std::span(series.logs).first(index_of(end));
    if (cut == 0 || cut == logs.size()) continue;
    rises.push_back(level_after(logs, cut) - level_before(logs, cut));
  }
  if (rises.size() < min_busy_cases) return 0;
  std::sort(rises.begin(), rises.end());
  return rises[rises.size() / 4];
}

}  // namespace

std::vector<std::vector<Levels>> levels_of(const Program& program, std::size_t all_series) {
  std::vector<std::vector<Levels>> levels;
  levels.reserve(program.tracks.size());
  std::map<std::uint64_t, std::vector<KindSeries>> by_case;
  for (const TrackSeries& track : program.tracks) {
    levels.push_back(fit_levels(track.series, all_series));
    for (std::size_t i = 0; i < track.series.size(); ++i) {
      by_case[track.cases[i].key()].push_back({&track.runs, &track.series[i], &levels.back()[i]});
    }
  }
  for (const auto& [key, kinds] : by_case)
    add_pooled_cuts(kinds, std::max(all_series, by_case.size()));
  return levels;
}

std::vector<std::pair<std::size_t, std::size_t>> remove_busy_spells(
    const TrackSeries& track, const std::vector<double>& tolerances,
    std::vector<std::vector<Shift>>& shifts) {
  std::map<std::pair<std::size_t, std::size_t>, double> shared;
  std::vector<std::pair<std::size_t, std::size_t>> found;
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    std::vector<Shift> kept;
    for (const Shift& down : shifts[i]) {
      const Shift up = kept.empty() ? Shift{} : kept.back();
      const std::pair spell(track.series[i].runs[up.first], track.series[i].runs[down.last]);
      kept.push_back(down);
      if (std::abs(down.after - up.before) >= std::min(up.rise() / 3, tolerances[i])) continue;
      if (spell.second - spell.first > max_busy_runs) continue;
      if (!shared.contains(spell)) shared[spell] = shared_rise(track, spell.first, spell.second);
      if (shared[spell] < up.rise() / 3) continue;
      kept.resize(kept.size() - 2);
      found.emplace_back(spell.first, spell.second - 1);
    }
    shifts[i] = std::move(kept);
  }
  // Cases differ a little in where they place the edges of one spell.
  std::sort(found.begin(), found.end());
  std::vector<std::pair<std::size_t, std::size_t>> spells;
  for (const auto& spell : found) {
    if (spells.empty() || spell.first > spells.back().second) spells.push_back(spell);
    spells.back().second = std::max(spells.back().second, spell.second);
  }
  return spells;
}

}  // namespace gpukit
