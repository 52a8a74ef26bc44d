// The cells that a worker's tables and a foreign program's have in common.
#include "driver/report/case_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/report/figures.hpp"

namespace gpukit {
namespace {

/// Whether a reader who divides the new time by the old would get quite another change.
bool differs_from_medians(const ComparedCase& compared) {
  if (!(compared.ratio > 0 && compared.old_median_s > 0 && compared.new_median_s > 0)) return false;
  const double of_medians = *compared.new_median_s / *compared.old_median_s;
  return std::abs(std::log(*compared.ratio / of_medians)) > std::log1p(default_threshold);
}

}  // namespace

Cell interval_cell(const std::optional<Timing>& timing) {
  if (!timing || !timing->ci_low_s || !timing->ci_high_s || timing->median_s <= 0) return {};
  const double median = timing->median_s;
  const double reach = std::max(median - *timing->ci_low_s, *timing->ci_high_s - median) / median;
  if (reach >= 0.995) return {">99%", Tone::warn, reach};
  return figure_cell(reach, percent_text, Tone::quiet);
}

Cell ceiling_cell(std::optional<double> fraction) {
  if (!fraction || *fraction <= suspect_ceiling_fraction) {
    return figure_cell(fraction, percent_text);
  }
  return {"!" + percent_text(*fraction), Tone::warn, fraction};
}

Cell change_cell(const ComparedCase& compared) {
  const Tone tone = tone_of(compared);
  Cell cell = figure_cell(compared.ratio, change_text, tone == Tone::quiet ? Tone::plain : tone);
  if (differs_from_medians(compared)) cell.text.insert(0, "^");
  return cell;
}

void explain_change_mark(Table& table) {
  explain_mark(table, "change", "^",
               "the times varied, so new over old is not the change, which compares the two sides "
               "turn by turn.");
}

Cell change_interval_cell(const ComparedCase& compared) {
  if (!compared.ci_low || !compared.ci_high) return {};
  return {change_text(*compared.ci_low) + " to " + change_text(*compared.ci_high), Tone::quiet,
          compared.ci_low};
}

Cell calls_cell(const ComparedCase& compared) {
  const auto calls_in = [](const Counters& counters) {
    return counters.contains("calls") ? std::optional(counters.at("calls")) : std::nullopt;
  };
  const std::optional<double> before = calls_in(compared.old_counters);
  const std::optional<double> after = calls_in(compared.new_counters);
  if (before && after && before != after) {
    return {fmt::format("{:.0f} -> {:.0f}", *before, *after), Tone::warn, after};
  }
  const auto whole = [](double calls) { return fmt::format("{:.0f}", calls); };
  return figure_cell(after ? after : before, whole, Tone::quiet);
}

}  // namespace gpukit
