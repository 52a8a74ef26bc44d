// The tables of a run's results.
#include "driver/report/run_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "driver/judge/run_verdict.hpp"
#include "driver/report/case_cells.hpp"
#include "driver/report/case_labels.hpp"
#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"

namespace gpukit {
namespace {

/// A brief table names no more of the rivals that tie.
constexpr std::size_t most_named_ties = 3;

Cell shape_cell(const Case& spec) {
  double elements = 1;
  for (const std::int64_t extent : spec.shape) elements *= static_cast<double>(extent);
  return {short_shape_text(spec.shape), Tone::plain, elements};
}

Cell status_cell(const Result& result, const Context& context) {
  const bool fine = exit_code_of(result, context) == ExitCode::ok;
  if (result.status == Status::unsupported) return {"unsupported", Tone::quiet};
  if (result.status == Status::unchecked) return {"unchecked", fine ? Tone::warn : Tone::bad};
  if (is_planted_fault(result, context)) {
    if (fine) return {"caught", Tone::good};
    if (result.status == Status::passed) return {"not caught", Tone::bad};
  }
  return {std::string(name_of(result.status)), fine ? Tone::good : Tone::bad};
}

std::string error_text(double error) {
  return error >= 10 && error < 1e5 ? fmt::format("{:.0f}", error) : fmt::format("{:.2g}", error);
}

/// Sorts by the share of the tolerance that the error used.
Cell error_cell(const Result& result) {
  const std::optional<Validation>& validation = result.validation;
  if (!validation) return {};
  const bool is_wrong = result.status == Status::wrong;
  // The values may all be right where another check failed, or a later call.
  if (is_wrong && !(validation->tolerance > 0 && validation->max_error > validation->tolerance)) {
    const std::string check = validation->first_mismatch.value_or(Mismatch{}).check;
    return {check.empty() ? "" : "failed: " + check, Tone::bad};
  }
  if (!validation->max_error || !validation->tolerance) return {};
  if (!is_wrong && !is_measured(result.status)) return {};
  const double error = *validation->max_error;
  const double tolerance = *validation->tolerance;
  if (tolerance <= 0) return error == 0 ? Cell{"exact", Tone::quiet, 0.0} : Cell{};
  return {error_text(error) + '/' + error_text(tolerance), is_wrong ? Tone::bad : Tone::quiet,
          error / tolerance};
}

Cell unit_cell(const Result& result) {
  const bool has_figures = error_cell(result).value && result.validation->tolerance > 0;
  return {has_figures ? result.validation->unit : "", Tone::quiet};
}

/// Why a speed-up is not proven: `?` for too few rounds, and `~` for noise. Else empty.
std::string doubt_mark(const Rival& rival, const Rivals& rivals) {
  if (!rival.speedup || rival.speedup_is_clear) return "";
  const std::size_t rounds =
      std::min(rival.result->timing->rounds.size(), rivals.all[0].result->timing->rounds.size());
  return rounds < least_repeats ? "?" : "~";
}

Cell speedup_cell(const Rival& rival, const Rivals& rivals) {
  if (!rival.speedup) return {};
  const double speedup = *rival.speedup;
  const std::string text = fmt::format("{:.{}f}x", speedup, speedup < 9.995 ? 2 : 1);
  if (!rival.speedup_is_clear) return {doubt_mark(rival, rivals) + text, Tone::plain, speedup};
  return {text, speedup > 1 ? Tone::good : Tone::warn, speedup};
}

/// Without flops there is only the memory's roof, which needs no mention.
Cell roof_cell(const Result& result) {
  if (!result.flops_per_second || !result.ceiling_fraction) return {};
  return {std::string(name_of(result.roof.value_or(Roof::memory))), Tone::quiet};
}

/// A lone counter, such as a label's calls, sorts by its value.
Cell counters_cell(const Result& result) {
  Cell cell{"", Tone::quiet};
  for (const auto& [name, value] : result.counters) {
    if (name == "bytes_per_second") continue;
    add_to_list(cell.text, fmt::format("{}={:.{}g}", name, value, name == "calls" ? 15 : 4));
    if (result.counters.size() == 1) cell.value = value;
  }
  return cell;
}

void add_case_row(Table& table, const Rival& rival, const Rivals& rivals, const Context& context,
                  Detail detail) {
  using enum ColumnKind;
  const Result& result = *rival.result;
  const Case& spec = result.spec;
  const Cell status = status_cell(result, context);
  const bool is_full = detail == Detail::full;
  const bool shows_status = !is_full && result.status == Status::unchecked;
  const auto& timing = result.timing;
  const auto billions = [](double rate) { return three_digits(rate / 1e9); };
  const auto axis = [&](const Cell& cell) { return has_axes(spec) ? cell : Cell{}; };
  add_row(
      table,
      {{"backend", axis({backend_label(spec)}), section},
       {"workload", {.text = has_axes(spec) ? spec.workload : spec.id, .in_full = spec.id}, key},
       {"dtype", axis({std::string(name_of(spec.dtype))}), key},
       {"shape", axis(shape_cell(spec)), key},
       {"options", axis({options_text(rivals)}), key},
       {"variant", axis({variant_text(spec, rivals)})},
       {"status", is_full ? status : Cell{}},
       {"time", timing ? figure_cell(timing->median_s, duration_text) : Cell{}, number},
       {"+/-", interval_cell(timing), number},
       {"GB/s", figure_cell(result.bytes_per_second, billions), number},
       {"GFLOP/s", figure_cell(result.flops_per_second, billions), number},
       {"ceiling", ceiling_cell(result.ceiling_fraction), number},
       {"roof", roof_cell(result)},
       {"speedup", speedup_cell(rival, rivals), number},
       {"err/tol", shows_status ? status : error_cell(result), number},
       {"unit", unit_cell(result), text, true},
       {"fits", {result.cache_level, Tone::quiet}, text, true},
       {"on device", timing ? figure_cell(timing->device_median_s, duration_text) : Cell{}, number,
        true},
       {"counters", counters_cell(result)}});
}

void explain_cases(Table& table) {
  explain(table, "time", "the median over rounds.");
  explain(table, "+/-", "the far end of its 95% interval.");
  explain(table, "ceiling",
          has_cell(table, "roof")
              ? "the share of the best bandwidth or arithmetic measured, whichever roof binds."
              : "the share of the best bandwidth measured for such traffic.");
  explain_mark(table, "ceiling", "!", "well over the ceiling.");
  explain(table, "speedup", "over plain, or else the first variant.");
  explain_mark(table, "speedup", "~", "noise is not ruled out.");
  explain_mark(table, "speedup", "?",
               fmt::format("untested, since that takes {} rounds.", least_repeats));
  explain(table, "err/tol", "the largest error seen, and the largest allowed.");
}

Cell fastest_cell(const Rivals& rivals, Detail detail) {
  const std::vector<const Result*>& fastest = rivals.fastest;
  const std::size_t named =
      detail == Detail::full ? fastest.size() : std::min(fastest.size(), most_named_ties);
  std::string text;
  for (std::size_t i = 0; i < named; ++i) add_to_list(text, variant_text(fastest[i]->spec, rivals));
  if (named < fastest.size()) text += fmt::format(" and {} more", fastest.size() - named);
  const bool unchecked = fastest[0]->status == Status::unchecked;
  if (unchecked) text += " (unchecked)";
  if (fastest.size() > 1) return {"no winner: " + text, Tone::warn};
  return {text, unchecked ? Tone::warn : Tone::good};
}

/// `out(3, 0, 7)`, or as much of that as is known: `out[217]`, `[217]`.
std::string place_text(const Mismatch& mismatch) {
  if (mismatch.position.empty()) return fmt::format("{}[{}]", mismatch.operand, mismatch.index);
  return fmt::format("{}({})", mismatch.operand, fmt::join(mismatch.position, ", "));
}

struct WorkloadTally {
  std::size_t passed = 0;
  std::size_t unchecked = 0;
  std::size_t wrong = 0;
  std::size_t unfinished = 0;
  std::size_t unsupported = 0;
  double values = 0;
  Cell worst_error;
  Cell unit;

  void add(const Result& result) {
    ++(result.status == Status::passed        ? passed
       : result.status == Status::unchecked   ? unchecked
       : result.status == Status::wrong       ? wrong
       : result.status == Status::unsupported ? unsupported
                                              : unfinished);
    if (result.validation) values += static_cast<double>(result.validation->checked);
    const Cell error = error_cell(result);
    if (result.status != Status::passed || error.value <= worst_error.value) return;
    worst_error = error;
    unit = unit_cell(result);
  }
};

std::string values_text(double values) {
  return values < 1e6 ? fmt::format("{:.0f}", values) : three_digits(values / 1e6) + " M";
}

struct FaultTally {
  std::size_t caught = 0;
  std::size_t escaped = 0;
  std::set<std::string> checks;
  std::string example;

  void add(const Result& result) {
    if (result.status == Status::unsupported) return;
    ++(result.status == Status::wrong ? caught : escaped);
    if (!result.validation || !result.validation->first_mismatch) return;
    const Mismatch& first = *result.validation->first_mismatch;
    if (!first.check.empty()) checks.insert(first.check);
    if (!example.empty()) return;
    example = fmt::format("{} is {}, not {}", place_text(first), first.got, first.expected);
  }
};

}  // namespace

std::vector<Rivals> in_reading_order(std::vector<Rivals> sets) {
  std::map<std::string, std::size_t> place;
  std::multimap<std::size_t, Rivals> sorted;
  for (Rivals& rivals : sets) {
    const std::size_t at =
        place.emplace(backend_label(rivals.all[0].result->spec), place.size()).first->second;
    sorted.emplace(at, std::move(rivals));
  }
  sets.clear();
  for (auto& entry : sorted) sets.push_back(std::move(entry.second));
  return sets;
}

Table case_table(const std::vector<Rivals>& sets, const Context& context, Detail detail) {
  Table table{"Cases"};
  for (const Rivals& rivals : sets) {
    for (const Rival& rival : rivals.all) {
      if (detail == Detail::brief && !rival.result->timing) continue;
      add_case_row(table, rival, rivals, context, detail);
    }
  }
  explain_cases(table);
  return table;
}

Table fastest_table(const std::vector<Rivals>& sets, Detail detail) {
  Table table{"Fastest", {{"backend"}, {"workload"}, {"problem"}, {"fastest"}}};
  for (const Rivals& rivals : sets) {
    const std::vector<Rival>& all = rivals.all;
    const Case& spec = all[0].result->spec;
    const bool is_plain_and_tuned = all.size() == 2 && spec.variant == Variant::plain &&
                                    all[1].result->spec.variant == Variant::tuned;
    if (rivals.fastest.empty() || is_plain_and_tuned) continue;
    table.rows.push_back({{backend_label(spec)},
                          {spec.workload},
                          {problem_text(rivals)},
                          fastest_cell(rivals, detail)});
    if (rivals.fastest.size() == 1) continue;
    table.legend = fmt::format(
        "no winner: the noise cannot tell these apart. More --rounds may; it takes at least {}.",
        least_repeats);
  }
  return table;
}

Table peak_table(const std::vector<Ceiling>& ceilings) {
  using enum ColumnKind;
  Table table{"Ceilings"};
  for (const Ceiling& ceiling : ceilings) {
    if (!ceiling.peak_fraction) continue;
    const auto bytes = static_cast<double>(ceiling.working_set_bytes);
    add_row(table, {{"backend", {ceiling.backend}},
                    {"traffic",
                     {std::string(ceiling.mix ? name_of(*ceiling.mix) : name_of(ceiling.traffic))}},
                    {"working set", {size_text(bytes), Tone::plain, bytes}, number},
                    {"fits", {ceiling.cache_level, Tone::quiet}},
                    {"GB/s", figure_cell(ceiling.bytes_per_second * 1e-9, three_digits), number},
                    {"of peak", figure_cell(ceiling.peak_fraction, percent_text), number}});
    table.legend =
        "of peak: the share of the bandwidth that the card's memory is rated at. A cache can "
        "exceed that.";
  }
  return table;
}

Table workload_table(const Report& report) {
  std::map<std::string, WorkloadTally> tallies;
  for (const Result& result : report.results) {
    if (!is_planted_fault(result, report.context)) tallies[result.spec.workload].add(result);
  }
  using enum ColumnKind;
  Table table{"Workloads"};
  for (const auto& [workload, tally] : tallies) {
    add_row(table, {{"workload", {workload}},
                    {"passed", count_cell(tally.passed, Tone::good), number},
                    {"unchecked", count_cell(tally.unchecked, Tone::warn), number},
                    {"wrong", count_cell(tally.wrong, Tone::bad), number},
                    {"unfinished", count_cell(tally.unfinished, Tone::bad), number},
                    {"unsupported", count_cell(tally.unsupported, Tone::quiet), number},
                    {"values checked",
                     tally.values > 0 ? figure_cell(tally.values, values_text) : Cell{}, number},
                    {"worst err/tol", tally.worst_error, number},
                    {"unit", tally.unit}});
  }
  return table;
}

Table soak_table(const Soak& soak) {
  using enum ColumnKind;
  Table table{"Drawn"};
  for (const SoakTally& tally : soak.tallies) {
    const Cell checks = tally.checks > 0 ? count_cell(tally.checks) : Cell{"none", Tone::warn, 0};
    add_row(table, {{"backend", {tally.backend}, section},
                    {"workload", {tally.workload}},
                    {"cases", count_cell(tally.cases), number},
                    {"checks", checks, number},
                    {"failed", count_cell(tally.failed, Tone::bad), number}});
  }
  return table;
}

Table fault_table(const Report& report) {
  std::map<std::string, FaultTally> tallies;
  for (const Result& result : report.results) {
    if (is_planted_fault(result, report.context)) tallies[result.spec.workload].add(result);
  }
  Table table{"Planted faults"};
  for (const auto& [fault, tally] : tallies) {
    const Tone tone = tally.escaped > 0 ? Tone::bad : tally.caught > 0 ? Tone::good : Tone::quiet;
    const std::string caught = fmt::format("{}/{}", tally.caught, tally.caught + tally.escaped);
    add_row(
        table,
        {{"fault", {fault}},
         {"caught", {caught, tone}, ColumnKind::number},
         {"by check", {joined({tally.checks.begin(), tally.checks.end()})}},
         {"first mismatch", {clipped(tally.example, 44), Tone::quiet}, ColumnKind::text, true}});
  }
  return table;
}

}  // namespace gpukit
