// The model of noise between stored runs, which `history` and `compare` share.
#include "driver/judge/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// Machines drift, so a level is measured near its edge.
constexpr std::size_t max_level_runs = 30;

/// Cases look for a partner among this many neighbours, which keeps the cost linear.
constexpr std::size_t max_partners = 128;

/// In fewer runs, a chance likeness to another case could take a real step away.
constexpr std::size_t min_partner_runs = 12;

/// Residuals by run, with 0 where a case was not run.
struct RunResiduals {
  std::size_t first = 0;
  std::vector<float> values;
  std::vector<bool> is_known;

  [[nodiscard]] std::size_t end() const { return first + values.size(); }
  [[nodiscard]] bool has(std::size_t run) const {
    return run >= first && run < end() && is_known[run - first];
  }
  [[nodiscard]] double at(std::size_t run) const { return has(run) ? values[run - first] : 0; }
};

/// Moves the most extreme thirtieth at each end inwards, so that no blip decides a fit.
std::vector<double> without_blips(std::vector<double> residuals) {
  const auto blips = (std::ssize(residuals) + 15) / 30;
  std::vector<double> sorted = residuals;
  std::nth_element(sorted.begin(), sorted.begin() + blips, sorted.end());
  const double low = sorted[blips];
  std::nth_element(sorted.begin(), sorted.end() - 1 - blips, sorted.end());
  const double high = *(sorted.end() - 1 - blips);
  for (double& value : residuals) value = std::clamp(value, low, high);
  return residuals;
}

void centre_levels(std::vector<double>& values, const Cuts& cuts) {
  for (std::size_t i = 0; i <= cuts.size(); ++i) {
    const auto begin = values.begin() + start_before(cuts, i);
    const auto end = i < cuts.size() ? values.begin() + cuts[i] : values.end();
    const double mean = std::accumulate(begin, end, 0.0) / static_cast<double>(end - begin);
    for (auto value = begin; value != end; ++value) *value -= mean;
  }
}

RunResiduals spread_over_runs(const std::vector<std::size_t>& runs,
                              const std::vector<double>& residuals) {
  const std::size_t span = runs.back() + 1 - runs.front();
  RunResiduals by_run{runs.front(), std::vector<float>(span), std::vector<bool>(span)};
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    by_run.values[runs[i] - by_run.first] = static_cast<float>(residuals[i]);
    by_run.is_known[runs[i] - by_run.first] = true;
  }
  return by_run;
}

RunResiduals residuals_by_run(const Series& series, const Cuts& cuts) {
  std::vector<double> residuals = without_blips(residuals_of(series.logs, cuts));
  centre_levels(residuals, cuts);
  return spread_over_runs(series.runs, residuals);
}

/// What the median case did in each of these runs, apart from two cases that have no say.
RunResiduals median_case(const std::vector<RunResiduals>& cases, std::size_t first, std::size_t end,
                         const RunResiduals* one = nullptr, const RunResiduals* other = nullptr) {
  RunResiduals middle{first, std::vector<float>(end - first), std::vector<bool>(end - first, true)};
  std::vector<double> of_run;
  for (std::size_t run = first; run < end; ++run) {
    of_run.clear();
    for (const RunResiduals& entry : cases) {
      if (&entry != one && &entry != other && entry.has(run)) of_run.push_back(entry.at(run));
    }
    if (!of_run.empty()) middle.values[run - first] = static_cast<float>(median(of_run));
  }
  return middle;
}

/// A least-squares fit of one case's residuals to another's.
struct Partner {
  const RunResiduals* residuals = nullptr;
  double slope = 0;
  double explained = 0;  ///< Of the sum of squares.
};

Partner fit_partner(const RunResiduals& own, const RunResiduals& other) {
  const std::size_t first = std::max(own.first, other.first);
  const std::size_t end = std::min(own.end(), other.end());
  float product = 0;
  float square = 0;
  for (std::size_t run = first; run < end; ++run) {
    const float value = other.values[run - other.first];
    product += value * own.values[run - own.first];
    square += value * value;
  }
  // Cases that share a disturbance are slowed by it together.
  if (product <= 0 || square <= 0) return {};
  return {&other, product / square, product * product / square};
}

/// The case that moves most like `own`, if it does so more than the best of many would by chance.
Partner best_partner(const RunResiduals& own, std::size_t runs,
                     const std::vector<RunResiduals>& cases, const RunResiduals& middle) {
  Partner best = fit_partner(own, middle);
  for (const RunResiduals& other : cases) {
    if (&other == &own) continue;
    const Partner partner = fit_partner(own, other);
    if (partner.explained > best.explained) best = partner;
  }
  if (best.residuals == nullptr) return best;
  const double left = 1 - best.explained / fit_partner(own, own).explained;
  const double by_chance = 2 + 2 * std::log(static_cast<double>(cases.size()));
  return left < std::exp(-by_chance / static_cast<double>(runs - 2)) ? best : Partner{};
}

/// The partner's part is centred in each known level, so a step that both took is not taken away.
std::vector<double> without_partner(const Series& series, const Cuts& cuts,
                                    const Partner& partner) {
  if (partner.residuals == nullptr) return series.logs;
  std::vector<double> logs(series.logs.size());
  for (std::size_t i = 0; i < logs.size(); ++i) {
    logs[i] = partner.slope * partner.residuals->at(series.runs[i]);
  }
  centre_levels(logs, cuts);
  if (!cuts.empty()) {
    // Large blips that both share would draw a short level's mean to a time that no run showed.
    const std::vector<double> by_median = residuals_of(logs, cuts);
    const double reach = run_to_run_deviation(series.logs);
    for (std::size_t i = 0; i < logs.size(); ++i) {
      logs[i] = std::clamp(logs[i], by_median[i] - reach, by_median[i] + reach);
    }
  }
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = series.logs[i] - logs[i];
  return logs;
}

/// A step against a partner may be the partner's. So it must also show against the other cases.
void add_own_cuts(const Series& series, const Cuts& found, const Partner& others, Levels& levels) {
  const std::vector<double> against_others = without_partner(series, levels.cuts, others);
  Cuts all;
  std::merge(levels.cuts.begin(), levels.cuts.end(), found.begin(), found.end(),
             std::back_inserter(all));
  levels.cuts.clear();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t begin = start_before(all, i);
    const std::size_t count = end_after(all, i, series.logs.size()) - begin;
    const auto both = std::span(levels.logs).subspan(begin, count);
    const std::size_t cut = all[i] - begin;
    if (!std::binary_search(found.begin(), found.end(), all[i]) ||
        confirms_cut(std::span(against_others).subspan(begin, count), cut,
                     level_after(both, cut) > level_before(both, cut))) {
      levels.cuts.push_back(all[i]);
    }
  }
}

/// Searches each series as it is, and then again without the noise that it shares. The first search
/// finds what all cases did together, and the second what their common noise hid.
void fit_neighbours(std::span<const Series> series, std::size_t all_series,
                    std::span<Levels> fitted) {
  std::vector<RunResiduals> cases;
  std::size_t first = series.front().runs.front();
  std::size_t end = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    fitted[i].cuts = settled_cuts(series[i].logs, find_cuts(series[i].logs, {}, all_series));
    fitted[i].cuts = with_plain_cuts(series[i].logs, std::move(fitted[i].cuts));
    cases.push_back(residuals_by_run(series[i], fitted[i].cuts));
    first = std::min(first, cases.back().first);
    end = std::max(end, cases.back().end());
  }
  const bool are_many = series.size() >= min_cases_for_run_noise;
  const RunResiduals middle = median_case(cases, first, are_many ? end : first);

  for (std::size_t i = 0; i < series.size(); ++i) {
    Levels& levels = fitted[i];
    const std::size_t runs = series[i].runs.size();
    const Partner partner =
        runs < min_partner_runs ? Partner{} : best_partner(cases[i], runs, cases, middle);
    levels.logs = without_partner(series[i], levels.cuts, partner);
    if (partner.residuals != nullptr) {
      if (const Cuts found = find_cuts(levels.logs, levels.cuts, all_series); !found.empty()) {
        // Among many cases, two have no say in the median worth the cost of leaving them out.
        const RunResiduals others =
            series.size() > 20 ? middle
                               : median_case(cases, first, end, &cases[i], partner.residuals);
        add_own_cuts(series[i], found, fit_partner(cases[i], others), levels);
      }
      levels.cuts = settled_cuts(levels.logs, std::move(levels.cuts));
    }
    levels.noise = robust_deviation(residuals_of(levels.logs, levels.cuts));
  }
}

}  // namespace

std::vector<Levels> fit_levels(std::span<const Series> series, std::size_t all_series) {
  std::vector<Levels> fitted(series.size());
  const std::size_t blocks = (series.size() + max_partners - 1) / max_partners;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t begin = series.size() * block / blocks;
    const std::size_t count = series.size() * (block + 1) / blocks - begin;
    fit_neighbours(series.subspan(begin, count), all_series,
                   std::span(fitted).subspan(begin, count));
  }
  return fitted;
}

std::vector<double> residuals_of(std::span<const double> logs, const Cuts& cuts) {
  std::vector<double> residuals(logs.begin(), logs.end());
  for (std::size_t i = 0; i <= cuts.size(); ++i) {
    const auto begin = residuals.begin() + start_before(cuts, i);
    const auto end = i < cuts.size() ? residuals.begin() + cuts[i] : residuals.end();
    const double level = median({begin, end});
    for (auto value = begin; value != end; ++value) *value -= level;
  }
  return residuals;
}

double robust_deviation(std::vector<double> residuals) {
  constexpr double per_median_size = 1.4826;
  for (double& value : residuals) value = std::abs(value);
  return per_median_size * median(std::move(residuals));
}

double run_to_run_deviation(std::span<const double> logs) {
  std::vector<double> differences(logs.size() - 1);
  for (std::size_t i = 0; i < differences.size(); ++i) differences[i] = logs[i + 1] - logs[i];
  return robust_deviation(residuals_of(differences, {})) / std::numbers::sqrt2;
}

std::vector<double> median_by_run(std::span<const Series> residuals) {
  std::vector<RunResiduals> cases;
  std::size_t end = 0;
  for (const Series& series : residuals) {
    cases.push_back(spread_over_runs(series.runs, series.logs));
    end = std::max(end, cases.back().end());
  }
  const RunResiduals middle = median_case(cases, 0, end);
  return {middle.values.begin(), middle.values.end()};
}

double level_before(std::span<const double> logs, std::size_t cut) {
  return median({logs.begin() + (cut - std::min(cut, max_level_runs)), logs.begin() + cut});
}

double level_after(std::span<const double> logs, std::size_t cut) {
  return median({logs.begin() + cut, logs.begin() + std::min(logs.size(), cut + max_level_runs)});
}

}  // namespace gpukit
