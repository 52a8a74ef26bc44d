// The ratios of `report --versus`, for each of the renderers.
#include "driver/report/versus_views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/report/csv_row.hpp"
#include "driver/report/figures.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

constexpr const char* mean_label = "geometric mean";

std::string times_text(double ratio) { return three_digits(ratio) + 'x'; }

Tone ratio_tone(const TimeRatio& ratio) {
  if (ratio.interval && ratio.interval->high < 1) return Tone::good;
  return ratio.interval && ratio.interval->low > 1 ? Tone::warn : Tone::plain;
}

/// With two rounds an interval can span dozens of decades, and its ends then say nothing.
std::string interval_text(const Interval& interval) {
  if (interval.high > 1000 * interval.low) return "too wide to tell";
  return three_digits(interval.low) + " to " + three_digits(interval.high);
}

/// `openmp is slower, with 2.60x the time over 12 cases (95% interval: 2.41 to 2.80).`
std::string mean_sentence(const VersusGroup& group) {
  const Tone tone = ratio_tone(group.mean);
  const auto& interval = group.mean.interval;
  return fmt::format(
      " {} is {}, with {} the time over {} ({}).", group.value,
      tone == Tone::good   ? "faster"
      : tone == Tone::warn ? "slower"
                           : "not shown to differ",
      times_text(group.mean.value), counted(group.rows.size(), "case"),
      interval ? "95% interval: " + interval_text(*interval) : "too few rounds for an interval");
}

void add_ratio_cells(Row& row, const TimeRatio& ratio) {
  row.push_back(figure_cell(ratio.value, times_text, ratio_tone(ratio)));
  row.push_back(!ratio.interval
                    ? Cell{}
                    : Cell{interval_text(*ratio.interval), Tone::quiet, ratio.interval->low});
  row.push_back(figure_cell(1 / ratio.value, times_text));
}

CsvRow versus_csv_row(const Versus& versus, const std::string& value, const VersusRow& entry) {
  const auto& interval = entry.ratio.interval;
  const auto seconds = [](double time) { return time > 0 ? std::optional(time) : std::nullopt; };
  CsvRow row;
  row.text("id", entry.id);
  row.text("baseline_id", entry.baseline_id);
  row.text("key", versus.key);
  row.text("value", value);
  row.text("baseline", versus.baseline);
  row.real("ratio", entry.ratio.value);
  row.real("ci_low", interval ? std::optional(interval->low) : std::nullopt);
  row.real("ci_high", interval ? std::optional(interval->high) : std::nullopt);
  row.real("median_s", seconds(entry.time_s));
  row.real("baseline_median_s", seconds(entry.baseline_s));
  row.text("file", entry.file);
  row.text("unchecked", entry.unchecked ? "true" : "false");
  return row;
}

/// The rows of a group, and then its mean as one more.
std::vector<VersusRow> rows_with_mean(const VersusGroup& group) {
  std::vector<VersusRow> rows = group.rows;
  const bool unchecked = std::ranges::any_of(rows, &VersusRow::unchecked);
  rows.push_back({mean_label, "", "", 0, 0, group.mean, unchecked});
  return rows;
}

}  // namespace

Description describe(const Versus& versus, Detail /*detail*/) {
  const std::string baseline = versus.key + '=' + versus.baseline;
  Description description{"gpukit-bench report --versus " + baseline, ExitCode::ok, ""};
  description.judges_nothing = true;
  add_fact(description, "reports", joined(versus.files));
  Table table{"Ratios",
              {{versus.key, ColumnKind::section},
               {"case"},
               {"file", ColumnKind::text, true},
               {"baseline", ColumnKind::number, true},
               {"time", ColumnKind::number, true},
               {"ratio", ColumnKind::number},
               {"interval", ColumnKind::number},
               {"speed-up", ColumnKind::number},
               {"note"}}};
  table.legend = "ratio: time over that with " + baseline +
                 ", so under 1 is faster. interval: 95%, from the rounds, so it misses any drift "
                 "between two single runs.";
  std::string means;
  for (const VersusGroup& group : versus.groups) {
    for (const VersusRow& entry : rows_with_mean(group)) {
      const bool is_mean = entry.time_s == 0;
      Row row{{versus.key + '=' + group.value},
              {entry.id},
              {versus.files.size() > 1 ? entry.file : "", Tone::quiet},
              is_mean ? Cell{} : figure_cell(entry.baseline_s, duration_text),
              is_mean ? Cell{} : figure_cell(entry.time_s, duration_text)};
      add_ratio_cells(row, entry.ratio);
      row.push_back({entry.unchecked ? "unchecked" : "", Tone::warn});
      table.rows.push_back(std::move(row));
    }
    means += mean_sentence(group);
  }
  add_table(description, std::move(table));
  description.summary = fmt::format("Against {}, by the geometric mean:{}", baseline, means);
  description.caveats = versus.caveats;
  std::vector<std::string> codes;
  for (const auto& [code, message] : versus.warnings) {
    description.warnings.push_back({code, "", message});
    add_once(codes, code);
  }
  if (!codes.empty()) description.summary += " See the warnings: " + joined(codes) + '.';
  return description;
}

void write_plot_data(JsonWriter& json, const Versus& versus) {
  json.key("forest").begin_object();
  json.key("title").string(printable("Time against " + versus.key + '=' + versus.baseline));
  json.key("legend").string("Each time over its baseline's, with its interval. Right is slower.");
  json.key("rows").begin_array();
  for (const VersusGroup& group : versus.groups) {
    std::vector<VersusRow> rows = rows_with_mean(group);
    std::rotate(rows.begin(), rows.end() - 1, rows.end());
    for (const VersusRow& entry : rows) {
      json.begin_object();
      json.key("label").string(printable(group.value + ": " + entry.id));
      json.key("ratio").real(entry.ratio.value);
      json.key("text").string(times_text(entry.ratio.value));
      json.key("tone").string(name_of(ratio_tone(entry.ratio)));
      if (entry.ratio.interval) {
        json.key("low").real(entry.ratio.interval->low);
        json.key("high").real(entry.ratio.interval->high);
      }
      json.end_object();
    }
  }
  json.end_array();
  json.end_object();
}

std::string csv_text(const Versus& versus) {
  std::string text = versus_csv_row(versus, "", {}).header();
  for (const VersusGroup& group : versus.groups) {
    for (const VersusRow& entry : rows_with_mean(group)) {
      text += versus_csv_row(versus, group.value, entry).line();
    }
  }
  return text;
}

}  // namespace gpukit
