// A site's floors for bandwidth, and the results that miss them.
#include "driver/judge/expectations.hpp"

#include <fmt/format.h>

#include "gpukit/io/glob.hpp"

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

void check_figure(const std::vector<Result>& results, const std::vector<Floor>& all_floors,
                  const FloorFigure& figure, std::vector<MissedExpectation>& missed) {
  std::vector<std::string> globs;
  std::vector<double> floors;
  for (const Floor& floor : all_floors) {
    if (!(floor.*figure.floor)) continue;
    globs.push_back(floor.cases);
    floors.push_back(*(floor.*figure.floor));
  }
  const GlobSet index(globs);
  std::vector<bool> applied(globs.size());
  for (const Result& result : results) {
    const std::optional<double> value = result.*figure.result;
    if (result.status == Status::unsupported || (!value && has_no_traffic(result))) continue;
    int misses = 0;
    for (const std::size_t i : index.matching(result.spec.id)) {
      applied[i] = true;
      if (!is_measured(result.status) || value >= floors[i]) continue;
      if (++misses > most_misses_of_a_case) continue;
      const std::string cause = value ? shortfall_text(figure, *value, floors[i])
                                      : fmt::format("No {} was measured", figure.name);
      missed.push_back({globs[i], result.spec.id, value.has_value(),
                        fmt::format("{} for '{}'.", cause, globs[i])});
    }
  }
  for (std::size_t i = 0; i < globs.size(); ++i) {
    if (applied[i]) continue;
    missed.push_back({globs[i], "", false,
                      fmt::format("The floor for '{}' matches no case that ran and has a {}.",
                                  globs[i], figure.name)});
  }
}

}  // namespace

bool has_no_traffic(const Result& result) {
  return result.timing && (!result.bytes_per_second ||
                           (result.execution && result.execution->traffic == Traffic::none));
}

std::vector<MissedExpectation> check_expectations(const std::vector<Result>& results,
                                                  const std::vector<Floor>& floors) {
  std::vector<MissedExpectation> missed;
  check_figure(results, floors, bandwidth_figure, missed);
  check_figure(results, floors, ceiling_figure, missed);
  return missed;
}

ExitCode exit_code_of(const std::vector<MissedExpectation>& missed) {
  ExitCode code = ExitCode::ok;
  for (const MissedExpectation& miss : missed) {
    code = worst(code, miss.measured ? ExitCode::regression : ExitCode::incomplete);
  }
  return code;
}

}  // namespace gpukit
