// Tells of a foreign program: where its time went, and how much of its data was compared.
#include "driver/report/application.hpp"

#include <fmt/format.h>

#include "driver/documents/parts.hpp"
#include "driver/report/case_cells.hpp"
#include "driver/report/case_labels.hpp"
#include "driver/report/figures.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::string part_time_text(double seconds) {
  return seconds > least_part_s ? duration_text(seconds) : "0";
}

constexpr std::size_t most_part_rows = 16;
constexpr std::size_t most_named_views = 3;

/// What a brief table leaves out.
class FoldedParts {
 public:
  explicit FoldedParts(Detail detail) : detail_(detail) {}

  /// Call it for each part, in the table's order.
  bool takes(const std::string& id, double share, bool is_trifle, bool is_failing) {
    if (detail_ == Detail::full || is_failing || (!is_trifle && ++rows_ <= most_part_rows)) {
      return false;
    }
    ++count_;
    are_trifles_ = are_trifles_ && is_trifle;
    share_ += is_exclusive_part(id) ? share : 0;
    return true;
  }

  /// The table's first columns are the section, the name and the share.
  void add_row_to(Table& table, const std::string& section) {
    if (count_ > 0 && !table.rows.empty()) {
      Row& row = table.rows.emplace_back(table.columns.size());
      row[0] = {section};
      row[1] = {counted(count_, are_trifles_ ? "tiny part" : "smaller part"), Tone::quiet};
      row[2] = figure_cell(share_, percent_text, Tone::quiet);
    }
    *this = FoldedParts(detail_);
  }

 private:
  Detail detail_;
  std::size_t rows_ = 0;
  std::size_t count_ = 0;
  double share_ = 0;
  bool are_trifles_ = true;
};

constexpr const char* parts_legend =
    "share: of the run. Sums and regions hold other parts; the rest add up to total. A tiny part "
    "takes under 1% of the time in Kokkos.";

std::string threads_text(const Case& spec) {
  return spec.threads > 0 ? counted(spec.threads, "thread") : "";
}

/// Without the thread count of a sweep, which stands above it.
std::string part_name(const Case& spec) {
  const std::string suffix = fmt::format("/threads={}", spec.threads);
  return readable_id(spec.id.ends_with(suffix) ? spec.id.substr(0, spec.id.size() - suffix.size())
                                               : spec.id);
}

Cell name_cell(const std::string& id, std::string name) {
  const bool is_sum = id == kernels_case || id == copies_case;
  return {.text = is_sum ? name + " (sum)" : std::move(name), .in_full = id};
}

Cell rank_cell(std::optional<int> rank, std::optional<double> imbalance) {
  if (!rank || !imbalance) return {};
  return {fmt::format("{}, {}", *rank, change_text(1 + *imbalance)), Tone::quiet, imbalance};
}

std::vector<const Result*> by_share(const Report& report) {
  std::vector<const Result*> results = sorted_by(report.results, [](const Result& result) {
    return std::pair(result.spec.threads, -result.share.value_or(0));
  });
  std::erase_if(results, [](const Result* result) { return !result->timing; });
  return results;
}

std::string skipped_text(const SkippedWrites& skipped) {
  constexpr auto reasons =
      names("that like runs do not repeat", "only reordered", "that rounding may have changed",
            "that only one side makes", "of addresses", "beyond the snapshots' limit", "ignored",
            "all in device memory");
  static_assert(reasons.size() == enum_names(SkipReason{}).size());
  std::vector<std::string> views = skipped.views;
  if (views.size() > most_named_views) {
    views.resize(most_named_views);
    views.emplace_back("...");
  }
  return fmt::format("{}{} ({})", skipped.writes > 0 ? std::to_string(skipped.writes) + ' ' : "",
                     reasons.at(static_cast<std::size_t>(skipped.reason)),
                     clipped(joined(views), 80));
}

void add_data_facts(Description& description, const std::optional<DataCoverage>& data) {
  if (!data) return;
  std::string text;
  if (data->calls > 0 || data->agreeing_writes > 0) {
    text = fmt::format(
        "{} to Views agree, with {} of {} watched", counted(data->agreeing_writes, "write"),
        data->watched_calls >= data->calls ? "all" : std::to_string(data->watched_calls),
        counted(data->calls, "kernel call"));
  }
  if (data->output_numbers > 0) {
    add_to_list(text, counted(data->output_numbers, "printed number") + " checked");
  }
  add_fact(description, "data", text);
  add_fact(description, "not compared", joined(mapped(data->not_compared, skipped_text), "; "));
}

void write_bar(JsonWriter& json, const std::string& label,
               std::vector<std::pair<std::string, double>> seconds_by_name) {
  std::ranges::stable_sort(seconds_by_name, std::greater(),
                           &std::pair<std::string, double>::second);
  json.begin_object();
  json.key("label").string(label);
  json.key("parts").begin_array();
  for (const auto& [name, seconds] : seconds_by_name) {
    json.begin_object();
    json.key("name").string(printable(name));
    json.key("seconds").real(seconds);
    json.key("text").string(duration_text(seconds));
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace

bool has_parts(const Report& report) {
  return std::ranges::any_of(report.results,
                             [](const Result& each) { return each.share.has_value(); });
}

bool has_parts(const Comparison& comparison) {
  return std::ranges::any_of(comparison.cases,
                             [](const auto& each) { return each.share.has_value(); });
}

Table parts_table(const Report& report, Detail detail) {
  using enum ColumnKind;
  Table table{"Parts of the run"};
  FoldedParts folded(detail);
  const std::vector<const Result*> results = by_share(report);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = *results[i];
    const std::string& id = result.spec.id;
    const auto calls = result.counters.find("calls");
    const auto billions = [](double rate) { return three_digits(rate / 1e9); };
    if (!folded.takes(id, result.share.value_or(0), result.is_trifle, false)) {
      add_row(table, {{"threads", {threads_text(result.spec)}, section},
                      {"part", name_cell(id, part_name(result.spec)), name},
                      {"share", figure_cell(result.share, percent_text), number},
                      {"time", figure_cell(result.timing->median_s, part_time_text), number},
                      {"+/-", interval_cell(result.timing), number},
                      {"calls",
                       calls == result.counters.end()
                           ? Cell{}
                           : Cell{fmt::format("{:.0f}", calls->second), Tone::quiet, calls->second},
                       number},
                      {"GB/s", figure_cell(result.bytes_per_second, billions), number},
                      {"ceiling", ceiling_cell(result.ceiling_fraction), number},
                      {"fits", {result.cache_level, Tone::quiet}, text, true},
                      {"slowest rank", rank_cell(result.slowest_rank, result.imbalance), number}});
    }
    if (i + 1 == results.size() || results[i + 1]->spec.threads != result.spec.threads) {
      folded.add_row_to(table, threads_text(result.spec));
    }
  }
  table.legend = parts_legend;
  explain(table, "time", "of all calls in one run.");
  explain(table, "+/-", "the far end of its 95% interval.");
  explain(table, "GB/s", "read and written in Views, where that could be counted.");
  explain(table, "ceiling", "its share of the best bandwidth measured for such traffic.");
  explain(table, "slowest rank", "which, and its time over the ranks' mean.");
  return table;
}

Table parts_table(const Comparison& comparison, Detail detail) {
  using enum ColumnKind;
  Table table{"Parts of the run"};
  FoldedParts folded(detail);
  const auto order = [](const ComparedCase& compared) { return -compared.share.value_or(2); };
  for (const ComparedCase* each : sorted_by(comparison.cases, order)) {
    const ComparedCase& compared = *each;
    if (folded.takes(compared.id,
                     compared.verdict == Verdict::missing ? 0 : compared.share.value_or(0),
                     compared.is_trifle, compared.fails_gate)) {
      continue;
    }
    add_row(table, {{"", {}, section},
                    {"part", name_cell(compared.id, readable_id(compared.id)), name},
                    {"share", figure_cell(compared.share, percent_text), number},
                    {"old", figure_cell(compared.old_median_s, part_time_text), number},
                    {"new", figure_cell(compared.new_median_s, part_time_text), number},
                    {"change", change_cell(compared), number},
                    {"interval", change_interval_cell(compared), number, true},
                    {"calls", calls_cell(compared), number},
                    {"verdict",
                     {std::string(name_of(compared.verdict)) + (compared.unchecked ? " *" : ""),
                      tone_of(compared)}}});
  }
  folded.add_row_to(table, "");
  if (has_cell(table, "share")) table.legend = std::string(parts_legend) + " It fails no job.";
  explain(table, "change", "in the time of one run, so + is slower.");
  explain_change_mark(table);
  explain_mark(table, "verdict", "*", "unchecked, since not all of its results were compared.");
  return table;
}

void add_program_facts(Description& description, const Report& report) {
  add_data_facts(description, report.data);
  std::string peaks;
  for (const Result& result : report.results) {
    if (!result.peak_bytes) continue;
    const std::string threads = threads_text(result.spec);
    add_to_list(peaks, size_text(static_cast<double>(*result.peak_bytes)) +
                           (threads.empty() ? "" : " on " + threads));
  }
  add_fact(description, "peak memory", peaks);
}

void add_program_facts(Description& description, const Comparison& comparison) {
  add_data_facts(description, comparison.data);
  for (const ComparedCase& compared : comparison.cases) {
    if (compared.old_peak_bytes && compared.new_peak_bytes && compared.id == total_case) {
      add_fact(description, "peak memory",
               size_text(static_cast<double>(*compared.old_peak_bytes)) + " -> " +
                   size_text(static_cast<double>(*compared.new_peak_bytes)));
    }
    if (compared.slowest_rank && compared.imbalance && compared.id == total_case) {
      add_fact(description, "slowest rank",
               fmt::format("{} on the new side, busy {} longer than the ranks' mean",
                           *compared.slowest_rank, percent_text(*compared.imbalance)));
    }
  }
}

void write_breakdown(JsonWriter& json, const Report& report) {
  std::map<int, std::vector<std::pair<std::string, double>>> by_threads;
  for (const Result& result : report.results) {
    if (!result.share || !result.timing || !is_exclusive_part(result.spec.id)) continue;
    by_threads[result.spec.threads].emplace_back(part_name(result.spec), result.timing->median_s);
  }
  json.key("breakdown").begin_array();
  for (auto& [threads, parts] : by_threads) {
    write_bar(json, threads > 0 ? counted(threads, "thread") : "", std::move(parts));
  }
  json.end_array();
}

void write_breakdown(JsonWriter& json, const Comparison& comparison) {
  json.key("breakdown").begin_array();
  for (const auto& [label, time] :
       {std::pair("old", &ComparedCase::old_median_s), {"new", &ComparedCase::new_median_s}}) {
    std::vector<std::pair<std::string, double>> parts;
    for (const ComparedCase& compared : comparison.cases) {
      if (!compared.share || !(compared.*time) || !is_exclusive_part(compared.id)) continue;
      parts.emplace_back(readable_id(compared.id), *(compared.*time));
    }
    if (!parts.empty()) write_bar(json, label, std::move(parts));
  }
  json.end_array();
}

}  // namespace gpukit
