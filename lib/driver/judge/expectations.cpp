// A site's floors for bandwidth, and the results that miss them.
#include "driver/judge/expectations.hpp"

#include <fmt/format.h>

#include <cmath>

#include "driver/judge/findings.hpp"
#include "driver/judge/time_figures.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/glob.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// More than this tells nothing new, and floors times cases could fill the memory.
constexpr int most_misses_of_a_case = 10;

/// One of the two figures of a floor, and how it is spelt.
struct FloorFigure {
  std::optional<double> Floor::*floor;
  std::optional<double> Result::*result;
  const char* name;
  double scale;
  const char* unit;
};

constexpr FloorFigure bandwidth_figure{&Floor::bytes_per_second, &Result::bytes_per_second,
                                       "bandwidth", 1e-9, " GB/s"};
constexpr FloorFigure ceiling_figure{&Floor::ceiling_fraction, &Result::ceiling_fraction,
                                     "fraction of the ceiling", 100, "%"};

/// With as many digits as it takes to tell the two figures apart.
std::string shortfall_text(const FloorFigure& figure, double value, double floor) {
  const auto spelt = [&](double number, int digits) {
    return fmt::format("{:.{}g}{}", number * figure.scale, digits, figure.unit);
  };
  int digits = 4;
  while (digits < 17 && spelt(value, digits) == spelt(floor, digits)) ++digits;
  return fmt::format("Its {} is {}, under the floor of {}", figure.name, spelt(value, digits),
                     spelt(floor, digits));
}

/// A timed case with no memory traffic, such as an empty launch, has no bandwidth to hold.
bool has_no_traffic(const Result& result) {
  return result.timing && (!result.bytes_per_second ||
                           (result.execution && result.execution->traffic == Traffic::none));
}

/// Its mean time over its median, if that is too much to be noise.
std::optional<TimeFigure> excess_of_mean(const Result& result) {
  if (!result.timing) return std::nullopt;
  const double median = median_figure(*result.timing).value;
  const TimeFigure mean = mean_figure(result);
  if (!is_far_slower(std::exp(mean.value - median), 0, false)) return std::nullopt;
  return TimeFigure{mean.value - median, mean.low - median};
}

std::optional<MissedExpectation> miss_of(const Result& result, const Floor& floor,
                                         const FloorFigure& figure, bool allow_unchecked) {
  const auto miss = [&](bool is_proven, const std::string& cause, std::string_view advice = "") {
    return MissedExpectation{floor.cases, result.spec.id, is_proven,
                             fmt::format("{} for '{}'.{}", cause, floor.cases, advice)};
  };
  const std::optional<double> value = result.*figure.result;
  const double least = *(floor.*figure.floor);
  if (!value) return miss(false, fmt::format("No {} was measured", figure.name));
  if (!floor.inputs.empty() && floor.inputs != result.inputs) {
    return miss(false, "Its files or arguments are not those of the floor", " Write new floors.");
  }
  if (*value < least) return miss(true, shortfall_text(figure, *value, least));
  if (result.status == Status::unchecked && !allow_unchecked && !floor.allow_unchecked) {
    return miss(false, "Its result is unchecked, so its time cannot meet the floor",
                " Give it a reference, or pass --allow-unchecked.");
  }
  const auto excess = excess_of_mean(result);
  if (!excess || *value / std::exp(excess->value) >= least) return std::nullopt;
  const bool is_proven =
      result.timing->rounds.size() >= least_repeats && *value / std::exp(excess->low) < least;
  return miss(is_proven,
              fmt::format("Its mean time is {:.2f}x its median. {}", std::exp(excess->value),
                          shortfall_text(figure, *value / std::exp(excess->value), least)),
              is_proven ? "" : " Its rounds do not prove that: run it again, with more.");
}

void check_figure(const std::vector<Result>& results, std::vector<Floor> floors,
                  const FloorFigure& figure, bool allow_unchecked,
                  std::vector<MissedExpectation>& missed) {
  std::erase_if(floors, [&](const Floor& floor) { return !(floor.*figure.floor); });
  const GlobSet index(mapped(floors, &Floor::cases));
  std::vector<bool> applied(floors.size());
  for (const Result& result : results) {
    if (result.status == Status::unsupported ||
        (!(result.*figure.result) && has_no_traffic(result)))
      continue;
    int misses = 0;
    for (const std::size_t i : index.matching(result.spec.id)) {
      if (floors[i].exact && floors[i].cases != result.spec.id) continue;
      applied[i] = true;
      if (!is_measured(result.status) || misses == most_misses_of_a_case) continue;
      if (auto miss = miss_of(result, floors[i], figure, allow_unchecked)) {
        missed.push_back(std::move(*miss));
        ++misses;
      }
    }
  }
  for (std::size_t i = 0; i < floors.size(); ++i) {
    if (applied[i]) continue;
    missed.push_back({floors[i].cases, "", false,
                      fmt::format("The floor for '{}' matches no case that ran and has a {}.",
                                  floors[i].cases, figure.name)});
  }
}

}  // namespace

void ReachedFloors::add(const Result& result, double threshold) {
  if (result.bytes_per_second.value_or(0) <= 0 || has_no_traffic(result)) return;
  const auto excess = excess_of_mean(result);
  const double slack = (1 + threshold) * (excess ? std::exp(excess->value) : 1);
  const double rate = std::max(std::floor(*result.bytes_per_second / slack), 1.);
  const Floor first{result.spec.id, rate, {}, false, false, result.inputs};
  Floor& floor = by_case_.emplace(result.spec.id, first).first->second;
  floor.bytes_per_second = std::min(*floor.bytes_per_second, rate);
  floor.allow_unchecked = floor.allow_unchecked || result.status == Status::unchecked;
  if (floor.inputs != result.inputs) floor.inputs.clear();
}

std::vector<Floor> ReachedFloors::floors() const {
  std::map<std::string, int> spellings;
  for (const auto& [id, floor] : by_case_) ++spellings[folded(id)];
  std::vector<Floor> floors;
  floors.reserve(by_case_.size());
  for (const auto& [id, floor] : by_case_) {
    // As a glob, it could take in another case.
    floors.emplace_back(floor).exact = is_glob(id) || spellings[folded(id)] > 1;
  }
  return floors;
}

std::vector<MissedExpectation> check_expectations(const std::vector<Result>& results,
                                                  const std::vector<Floor>& floors,
                                                  bool allow_unchecked) {
  std::vector<MissedExpectation> missed;
  check_figure(results, floors, bandwidth_figure, allow_unchecked, missed);
  check_figure(results, floors, ceiling_figure, allow_unchecked, missed);
  return missed;
}

}  // namespace gpukit
