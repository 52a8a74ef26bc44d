// The tables of a run's results.
#include "gpukit/report/run_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "gpukit/analysis/run_verdict.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/report/escape.hpp"
#include "gpukit/report/figures.hpp"

namespace gpukit {
namespace {

constexpr std::size_t axis_columns = 6;

/// All but the variant, which a `plain` case shares with its `tuned` twin.
std::string twin_key(const Case& spec) {
  if (!has_axes(spec)) return spec.id;
  return fmt::format("{}/{}/{}/{}/{}", spec.workload, backend_label(spec), name_of(spec.dtype),
                     shape_text(spec.shape), options_text(spec));
}

/// The results by backend, then in the order of the run, but with twins together.
std::vector<const Result*> in_reading_order(const std::vector<Result>& results) {
  std::map<std::string, std::size_t> first_seen;
  std::map<std::array<std::size_t, 4>, const Result*> sorted;
  for (const Result& result : results) {
    const std::size_t position = sorted.size();
    const auto first = [&](const std::string& key) {
      return first_seen.emplace(key, position).first->second;
    };
    sorted[{first(backend_label(result.spec)), first(twin_key(result.spec)),
            static_cast<std::size_t>(result.spec.variant), position}] = &result;
  }
  std::vector<const Result*> order;
  order.reserve(sorted.size());
  for (const auto& entry : sorted) order.push_back(entry.second);
  return order;
}

Cell shape_cell(const Case& spec) {
  double elements = 1;
  for (const std::int64_t extent : spec.shape) elements *= static_cast<double>(extent);
  return {short_shape_text(spec.shape), Tone::plain, elements};
}

Cell status_cell(const Result& result, const Context& context) {
  const bool fine = exit_code_of(result, context) == ExitCode::ok;
  if (result.status == Status::unsupported) return {"unsupported", Tone::quiet};
  if (is_planted_fault(result, context)) {
    if (fine) return {"caught", Tone::good};
    if (result.status == Status::passed) return {"not caught", Tone::bad};
  }
  return {std::string(name_of(result.status)), fine ? Tone::good : Tone::bad};
}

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

std::string error_text(double error) {
  return error >= 10 && error < 1e5 ? fmt::format("{:.0f}", error) : fmt::format("{:.2g}", error);
}

/// Sorts by the share of the tolerance that the error used.
Cell error_cell(const std::optional<Validation>& validation) {
  if (!validation || !validation->max_error || !validation->tolerance) return {};
  const double error = *validation->max_error;
  const double tolerance = *validation->tolerance;
  if (tolerance <= 0) return error == 0 ? Cell{"exact", Tone::quiet, 0.0} : Cell{};
  return {error_text(error) + '/' + error_text(tolerance), Tone::quiet, error / tolerance};
}

Cell unit_cell(const std::optional<Validation>& validation) {
  return {validation && validation->tolerance > 0 ? validation->unit : "", Tone::quiet};
}

/// Coloured only where the two intervals do not overlap.
Cell speedup_cell(const Result& result, const Result* above) {
  const bool twins = above != nullptr && above->spec.variant == Variant::plain &&
                     result.spec.variant == Variant::tuned &&
                     twin_key(above->spec) == twin_key(result.spec);
  if (!twins || !above->timing || !result.timing || result.timing->median_s <= 0) return {};
  const Timing& plain = *above->timing;
  const Timing& tuned = *result.timing;
  const auto is_faster = [](const Timing& a, const Timing& b) {
    return a.ci_high_s && b.ci_low_s && *a.ci_high_s < *b.ci_low_s;
  };
  const Tone tone = is_faster(tuned, plain)   ? Tone::good
                    : is_faster(plain, tuned) ? Tone::warn
                                              : Tone::plain;
  const double speedup = plain.median_s / tuned.median_s;
  return {fmt::format("{:.{}f}x", speedup, speedup < 9.995 ? 2 : 1), tone, speedup};
}

Row case_row(const Result& result, const Result* above, const Cell& status) {
  const Case& spec = result.spec;
  const auto& timing = result.timing;
  const auto gigabytes = [](double bytes) { return three_digits(bytes / 1e9); };
  Row row{{backend_label(spec)},
          {spec.workload},
          {std::string(name_of(spec.dtype))},
          shape_cell(spec),
          {options_text(spec)},
          {std::string(name_of(spec.variant))},
          status,
          timing ? figure_cell(timing->median_s, duration_text) : Cell{},
          interval_cell(timing),
          figure_cell(result.bytes_per_second, gigabytes),
          ceiling_cell(result.ceiling_fraction),
          speedup_cell(result, above),
          error_cell(result.validation),
          unit_cell(result.validation),
          {result.cache_level, Tone::quiet},
          timing ? figure_cell(timing->device_median_s, duration_text) : Cell{}};
  if (!has_axes(spec)) {
    std::fill_n(row.begin(), axis_columns, Cell{});
    row[1] = {spec.id};
  }
  return row;
}

struct WorkloadTally {
  std::size_t passed = 0;
  std::size_t wrong = 0;
  std::size_t unfinished = 0;
  std::size_t unsupported = 0;
  double values = 0;
  Cell worst_error;
  Cell unit;

  void add(const Result& result) {
    ++(result.status == Status::passed        ? passed
       : result.status == Status::wrong       ? wrong
       : result.status == Status::unsupported ? unsupported
                                              : unfinished);
    if (result.validation) values += static_cast<double>(result.validation->checked);
    const Cell error = error_cell(result.validation);
    if (result.status != Status::passed || error.value <= worst_error.value) return;
    worst_error = error;
    unit = unit_cell(result.validation);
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
    checks.insert(first.check);
    if (!example.empty()) return;
    example = fmt::format("[{}] is {}, not {}", first.index, first.got, first.expected);
  }
};

}  // namespace

bool has_axes(const Case& spec) { return !spec.backend.empty(); }

std::string backend_label(const Case& spec) {
  if (spec.threads <= 0) return spec.backend;
  return spec.backend + ", " + counted(spec.threads, "thread");
}

std::string options_text(const Case& spec) {
  std::vector<std::string> options;
  if (spec.layout != Layout::contiguous) options.emplace_back(name_of(spec.layout));
  if (spec.memory != MemoryKind::device) options.emplace_back(name_of(spec.memory));
  for (const auto& [name, value] : spec.params) {
    // A report holds no defaults, but an id names only the parameters that are not at theirs.
    if (spec.id.find('/' + name + '=') == std::string::npos) continue;
    options.push_back(name + '=' + to_text(value));
  }
  return joined(options, " ");
}

Table case_table(const Report& report, Detail detail) {
  Table table{"Cases",
              {{"backend", ColumnKind::section},
               {"workload", ColumnKind::key},
               {"dtype", ColumnKind::key},
               {"shape", ColumnKind::key},
               {"options", ColumnKind::key},
               {"variant"},
               {"status"},
               {"time", ColumnKind::number},
               {"+/-", ColumnKind::number},
               {"GB/s", ColumnKind::number},
               {"ceiling", ColumnKind::number},
               {"speedup", ColumnKind::number},
               {"err/tol", ColumnKind::number},
               {"unit", ColumnKind::text, true},
               {"fits", ColumnKind::text, true},
               {"on device", ColumnKind::number, true}}};
  const Result* above = nullptr;
  for (const Result* result : in_reading_order(report.results)) {
    if (detail == Detail::brief && !result->timing) continue;
    const Cell status = detail == Detail::full ? status_cell(*result, report.context) : Cell{};
    table.rows.push_back(case_row(*result, above, status));
    above = result;
    if (!result->timing) continue;
    table.legend =
        "time: the median over rounds. +/-: the far end of its 95% interval. ceiling: the share of "
        "the best bandwidth measured for such traffic; ! is well over it. speedup: tuned's "
        "speed over plain's. err/tol: the largest error seen, and the largest allowed.";
  }
  return table;
}

Table workload_table(const Report& report) {
  std::map<std::string, WorkloadTally> tallies;
  for (const Result& result : report.results) {
    if (!is_planted_fault(result, report.context)) tallies[result.spec.workload].add(result);
  }
  Table table{"Workloads",
              {{"workload"},
               {"passed", ColumnKind::number},
               {"wrong", ColumnKind::number},
               {"unfinished", ColumnKind::number},
               {"unsupported", ColumnKind::number},
               {"values checked", ColumnKind::number},
               {"worst err/tol", ColumnKind::number},
               {"unit"}}};
  for (const auto& [workload, tally] : tallies) {
    table.rows.push_back({{workload},
                          count_cell(tally.passed, Tone::good),
                          count_cell(tally.wrong, Tone::bad),
                          count_cell(tally.unfinished, Tone::bad),
                          count_cell(tally.unsupported, Tone::quiet),
                          figure_cell(tally.values, values_text),
                          tally.worst_error,
                          tally.unit});
  }
  return table;
}

Table fault_table(const Report& report) {
  std::map<std::string, FaultTally> tallies;
  for (const Result& result : report.results) {
    if (is_planted_fault(result, report.context)) tallies[result.spec.workload].add(result);
  }
  Table table{"Planted faults",
              {{"fault"},
               {"caught", ColumnKind::number},
               {"by check"},
               {"first mismatch", ColumnKind::text, true}}};
  for (const auto& [fault, tally] : tallies) {
    std::string checks;
    for (const std::string& check : tally.checks) add_to_list(checks, check);
    const Tone tone = tally.escaped > 0 ? Tone::bad : tally.caught > 0 ? Tone::good : Tone::quiet;
    table.rows.push_back({{fault},
                          {fmt::format("{}/{}", tally.caught, tally.caught + tally.escaped), tone},
                          {checks},
                          {clipped(tally.example, 44), Tone::quiet}});
  }
  return table;
}

}  // namespace gpukit
