// Tells of a comparison: what was compared, how each case changed, and what fails the gate.
#include <fmt/format.h>

#include <cmath>

#include "driver/documents/parts.hpp"
#include "driver/report/application.hpp"
#include "driver/report/case_cells.hpp"
#include "driver/report/description.hpp"
#include "driver/report/figures.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// A brief description of more cases than this leaves out those that stayed the same.
constexpr std::size_t most_compared_rows = 200;

void add_compared_row(Table& table, const ComparedCase& compared, Detail detail) {
  using enum ColumnKind;
  const bool unsure = compared.verdict == Verdict::inconclusive;
  add_row(
      table,
      {{"case",
        {.text = readable_id(compared.id), .in_full = compared.id},
        compared.id.starts_with("kernel/") ? name : text},
       {"old", figure_cell(compared.old_median_s, duration_text), number},
       {"new", figure_cell(compared.new_median_s, duration_text), number},
       {"change", change_cell(compared), number},
       {"interval", change_interval_cell(compared), number, true},
       {"calls", calls_cell(compared), number},
       {"verdict",
        {std::string(name_of(compared.verdict)) + (compared.unchecked ? ", unchecked" : ""),
         tone_of(compared)}},
       {"sees", unsure ? figure_cell(compared.detectable_change, percent_text) : Cell{}, number},
       {"note", {detail == Detail::full ? compared.message : "", Tone::quiet}}});
}

Table compared_table(const Comparison& comparison, Detail detail) {
  Table table{"Cases"};
  const bool hide_same = detail == Detail::brief && comparison.cases.size() > most_compared_rows;
  std::size_t hidden = 0;
  for (const ComparedCase* compared : gravest_first(comparison)) {
    if (hide_same && compared->verdict == Verdict::same && !compared->unchecked) {
      ++hidden;
      continue;
    }
    add_compared_row(table, *compared, detail);
  }
  explain(table, "change", "in time, so + is slower.");
  explain_change_mark(table);
  explain(table, "sees", "the smallest slowdown that could have been seen.");
  explain_mark(table, "verdict", "unchecked", "it has no reference, so only its time was judged.");
  if (hidden > 0) table.legend += " Not listed: " + counted(hidden, "case") + " judged the same.";
  return table;
}

/// The table may fold them among the trifles, although a small kernel can give the whole answer.
void warn_of_unchecked_kernels(Description& description, const Comparison& comparison) {
  std::vector<std::string> kernels;
  for (const ComparedCase& compared : comparison.cases) {
    if (compared.unchecked && family_of_case(compared.id) == "kernel")
      kernels.push_back(compared.id);
  }
  if (kernels.empty() || !comparison.data || comparison.data->output_numbers > 0) return;
  if (std::ranges::count(comparison.warnings, "no_data_check", &Warning::code) > 0) return;
  std::string names = readable_id(kernels.front());
  if (kernels.size() > 1) names += " and " + counted(kernels.size() - 1, "other kernel");
  description.warnings.push_back(
      {"unchecked", "",
       fmt::format("A wrong result of {} would pass, since not all of it is in Views that were "
                   "compared. To compare what the program prints, give --check-output.",
                   names)});
}

}  // namespace

Tone tone_of(const ComparedCase& compared) {
  if (compared.fails_gate) return Tone::bad;
  if (compared.verdict == Verdict::fixed) return Tone::good;
  if (compared.unchecked) return Tone::warn;
  if (compared.verdict == Verdict::faster) return Tone::good;
  const bool calm = compared.verdict == Verdict::same || compared.verdict == Verdict::added;
  return calm ? Tone::quiet : Tone::warn;
}

std::vector<const ComparedCase*> gravest_first(const Comparison& comparison) {
  return sorted_by(comparison.cases, [](const ComparedCase& compared) {
    // What was fixed, excused or let go missing would be lost at the end of a long table.
    const bool is_notable = compared.verdict == Verdict::faster ||
                            (!compared.ratio && compared.verdict != Verdict::added);
    const bool is_unsure = compared.verdict == Verdict::inconclusive;
    const int rank = compared.fails_gate ? 0 : is_unsure ? 2 : is_notable ? 1 : 3;
    if (compared.time_lost_s) return std::pair(rank, *compared.time_lost_s * (rank == 1 ? 1 : -1));
    return std::pair(rank, rank < 2 ? -std::abs(std::log(compared.ratio.value_or(1e9))) : 0.0);
  });
}

/// A crash explains what is missing, and a program's parts explain its total, regions and sums.
std::vector<const ComparedCase*> causes_first(const Comparison& comparison) {
  std::vector<const ComparedCase*> cases = gravest_first(comparison);
  std::ranges::stable_sort(cases, {}, [](const ComparedCase* compared) {
    return std::pair(compared->verdict != Verdict::failed,
                     compared->share && !is_exclusive_part(compared->id));
  });
  return cases;
}

Remark case_failure(const ComparedCase& compared) {
  std::string detail;
  if (compared.ratio) {
    detail = change_text(*compared.ratio) + " in time";
    const std::string interval = change_interval_cell(compared).text;
    if (!interval.empty()) detail += " (" + interval + ")";
    if (compared.best_ratio) detail += ", " + change_text(*compared.best_ratio) + " in best time";
    if (compared.mean_ratio) detail += ", " + change_text(*compared.mean_ratio) + " in the mean";
    detail += fmt::format("; the threshold is {:g}%.", 100 * compared.threshold);
  }
  for (const std::string& line :
       {compared.message,
        std::string(compared.unchecked && !compared.share ? unchecked_detail : "")}) {
    detail += (detail.empty() || line.empty() ? "" : "\n") + line;
  }
  const bool only_unchecked = compared.unchecked && !compared.fails_gate;
  return {only_unchecked ? "unchecked" : std::string(name_of(compared.verdict)), compared.id,
          detail, compared.reproduce.empty() ? compared.profile : compared.reproduce};
}

Description describe(const Comparison& comparison, Detail detail) {
  Description description{"gpukit-bench " + comparison.method, comparison.exit_code,
                          comparison.summary};
  add_fact(description, "old", comparison.old_label);
  add_fact(description, "new", comparison.new_label);
  add_fact(description, "evidence", comparison.evidence);
  for (const EnvironmentDifference& difference : comparison.environment) {
    const auto shown = [](const std::string& value) { return value.empty() ? "(none)" : value; };
    add_fact(description, "differs",
             fmt::format("{}: {} -> {}", difference.field, shown(difference.old_value),
                         shown(difference.new_value)));
  }
  add_program_facts(description, comparison);
  add_table(description, has_parts(comparison) ? parts_table(comparison, detail)
                                               : compared_table(comparison, detail));
  for (const Warning& warning : comparison.warnings)
    description.warnings.push_back({warning.code, "", warning.message});
  warn_of_unchecked_kernels(description, comparison);
  for (const ComparedCase* compared : causes_first(comparison)) {
    description.has_unchecked = description.has_unchecked || compared->unchecked;
    if (!compared->fails_gate) continue;
    Remark& failure = description.failures.emplace_back(case_failure(*compared));
    failure.subject = readable_id(failure.subject);
    for (const DataFinding& finding : comparison.data_findings) {
      if (finding.case_id != compared->id || finding.kind != DataFault::differs) continue;
      failure.detail +=
          finding.view == "stdout"
              ? "\nIf that is meant, give --tolerance."
              : "\nIf that is meant, give --tolerance, or --ignore-view with that label.";
    }
  }
  return description;
}

}  // namespace gpukit
