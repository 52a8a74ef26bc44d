// Tells the cuts in one series apart as steps and creep, and measures them.
#include "driver/judge/shifts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "driver/stats/statistics.hpp"

namespace gpukit {
namespace {

/// A quicker rise is a step with a ragged edge.
constexpr std::size_t min_creep_runs = 4;

/// Least-squares fits to any range of a series, each in constant time.
class RangeFits {
 public:
  /// Values are first drawn towards the median of five neighbours, so that no blip decides a fit.
  explicit RangeFits(const Levels& levels) : origin_(levels.logs.front()), sums_(1) {
    const std::vector<double>& logs = levels.logs;
    std::array<double, 5> near{};
    sums_.reserve(logs.size() + 1);
    for (std::size_t run = 0; run < logs.size(); ++run) {
      const std::size_t from = std::min(run - std::min<std::size_t>(run, 2), logs.size() - 5);
      std::copy_n(logs.begin() + from, near.size(), near.begin());
      std::sort(near.begin(), near.end());
      const double reach = 3 * levels.noise;
      const double value = std::clamp(logs[run], near[2] - reach, near[2] + reach) - origin_;
      const Sums& sum = sums_.back();
      sums_.push_back({sum.values + value, sum.squares + value * value,
                       sum.moments + static_cast<double>(run) * value});
    }
  }

  /// The squared error of one level.
  [[nodiscard]] double flat_error(std::size_t begin, std::size_t end) const {
    const double sum = sums_[end].values - sums_[begin].values;
    return sums_[end].squares - sums_[begin].squares - sum * sum / static_cast<double>(end - begin);
  }

  struct Ramp {
    Shift shift;
    double error;
  };

  /// A level up to the run `foot`, a straight line from there to `top`, and a level after it.
  [[nodiscard]] Ramp ramp(std::size_t begin, std::size_t foot, std::size_t top,
                          std::size_t end) const {
    const auto count = static_cast<double>(end - begin);
    const auto length = static_cast<double>(top - foot);
    const auto above = static_cast<double>(end - top);
    const double mean = (sums_[end].values - sums_[begin].values) / count;
    const double shape = (length - 1) / 2 + above;
    const double shape_squares = (length - 1) * (2 * length - 1) / (6 * length) + above;
    const double on_line = sums_[top].moments - sums_[foot].moments -
                           static_cast<double>(foot) * (sums_[top].values - sums_[foot].values);
    const double product = on_line / length + sums_[end].values - sums_[top].values - shape * mean;
    const double rise = product / (shape_squares - shape * shape / count);
    const double before = origin_ + mean - rise * shape / count;
    return {{foot + 1, top, before, before + rise}, flat_error(begin, end) - rise * product};
  }

  /// Moves the foot and the top in turn, from a ramp that spans the given cuts.
  [[nodiscard]] Ramp best_ramp(std::size_t begin, std::size_t first_cut, std::size_t last_cut,
                               std::size_t end) const {
    Ramp best = ramp(begin, (begin + first_cut) / 2, (last_cut + end) / 2, end);
    const auto consider = [&](std::size_t foot, std::size_t top) {
      const Ramp other = ramp(begin, foot, top, end);
      if (other.error < best.error) best = other;
    };
    for (int round = 0; round < 4; ++round) {
      const double error = best.error;
      const std::size_t top = best.shift.last;
      for (std::size_t foot = begin; foot < top; ++foot) consider(foot, top);
      const std::size_t foot = best.shift.first - 1;
      for (std::size_t other = foot + 1; other < end; ++other) consider(foot, other);
      if (best.error == error) break;
    }
    return best;
  }

 private:
  struct Sums {
    double values = 0;
    double squares = 0;
    double moments = 0;
  };

  double origin_;
  std::vector<Sums> sums_;
};

/// One ramp in place of the steps from `first` to `last`, if it fits better for what it costs.
std::optional<Shift> as_creep(const Levels& levels, const RangeFits& fits, std::size_t first,
                              std::size_t last) {
  const Cuts& cuts = levels.cuts;
  const std::size_t begin = start_before(cuts, first);
  const std::size_t end = end_after(cuts, last, levels.logs.size());
  double error = fits.flat_error(begin, cuts[first]);
  for (std::size_t i = first; i <= last; ++i) {
    error += fits.flat_error(cuts[i], end_after(cuts, i, levels.logs.size()));
  }
  const auto [shift, ramp_error] = fits.best_ramp(begin, cuts[first], cuts[last], end);
  const auto count = static_cast<double>(end - begin);
  const double rounding = 1e-8 * count;
  const double gain = count * std::log((error + rounding) / (ramp_error + rounding));
  // A step names one commit, so a single one gives way only to a much better fit.
  const double wanted = 10 - 8 * static_cast<double>(last - first);
  if (gain < wanted || shift.last + 1 - shift.first < min_creep_runs) return std::nullopt;
  return shift;
}

/// Adds the steps from `first` to before `end`, which go one way, or the creep that they make up.
void add_shifts(const Levels& levels, const RangeFits& fits, const std::vector<Shift>& steps,
                std::size_t first, std::size_t end, std::vector<Shift>& shifts) {
  if (first == end) return;
  if (const auto creep = as_creep(levels, fits, first, end - 1)) {
    shifts.push_back(*creep);
  } else if (end - first == 1) {
    shifts.push_back(steps[first]);
  } else {
    std::size_t largest = first;
    for (std::size_t i = first; i < end; ++i) {
      if (std::abs(steps[i].rise()) > std::abs(steps[largest].rise())) largest = i;
    }
    add_shifts(levels, fits, steps, first, largest, shifts);
    shifts.push_back(steps[largest]);
    add_shifts(levels, fits, steps, largest + 1, end, shifts);
  }
}

std::vector<Shift> with_creep(const Levels& levels, const std::vector<Shift>& steps) {
  if (levels.logs.size() <= min_creep_runs) return steps;
  const RangeFits fits(levels);
  std::vector<Shift> shifts;
  for (std::size_t first = 0, end = 1; first < steps.size(); first = end++) {
    while (end < steps.size() && steps[end].rise() * steps[first].rise() > 0) ++end;
    add_shifts(levels, fits, steps, first, end, shifts);
  }
  return shifts;
}

/// Steps that are each too small to matter are creep, if they go one way.
std::vector<Shift> with_small_steps_joined(const std::vector<Shift>& shifts, double threshold) {
  std::vector<Shift> joined;
  bool after_small = false;
  for (const Shift& shift : shifts) {
    const bool is_small = std::abs(shift.rise()) <= threshold;
    if (is_small && after_small && shift.rise() * joined.back().rise() > 0) {
      joined.back().last = shift.last;
      joined.back().after = shift.after;
    } else {
      joined.push_back(shift);
    }
    after_small = is_small;
  }
  return joined;
}

/// A shift is undone by a later level near the old one, or by newest runs that are plainly back.
void mark_undone(std::vector<Shift>& shifts, const Levels& levels, double threshold) {
  if (levels.logs.size() < min_level_runs) return;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (auto shift = shifts.rbegin(); shift != shifts.rend(); ++shift) {
    lowest = std::min(lowest, shift->after);
    highest = std::max(highest, shift->after);
    const bool rose = shift->rise() > 0;
    const double lasting = rose ? lowest - shift->before : shift->before - highest;
    std::vector<double> newest(levels.logs.end() - min_level_runs, levels.logs.end());
    for (double& value : newest) value = (rose ? 1 : -1) * (value - shift->before);
    const bool came_back =
        median(newest) < std::max(threshold, 2 * levels.noise) &&
        lasting - std::ranges::max(newest) > std::max(threshold, 5 * levels.noise);
    shift->holds = lasting > threshold && !came_back;
  }
}

}  // namespace

std::vector<Shift> shifts_of(const Levels& levels, double threshold) {
  const Cuts& cuts = levels.cuts;
  if (cuts.empty()) return {};
  std::vector<Shift> steps;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const std::size_t begin = start_before(cuts, i);
    const auto both =
        std::span(levels.logs).subspan(begin, end_after(cuts, i, levels.logs.size()) - begin);
    steps.push_back({cuts[i], cuts[i], level_before(both, cuts[i] - begin),
                     level_after(both, cuts[i] - begin)});
  }

  std::vector<Shift> shifts = with_small_steps_joined(with_creep(levels, steps), threshold);
  mark_undone(shifts, levels, threshold);
  std::erase_if(shifts, [&](const Shift& shift) { return std::abs(shift.rise()) <= threshold; });
  return shifts;
}

}  // namespace gpukit
