// What people are told about a run, a comparison or a fleet, before it is given a format.
#include "driver/report/description.hpp"

#include <algorithm>
#include <utility>

#include "driver/report/figures.hpp"

namespace gpukit {

Cell headline(const Description& description) {
  if (description.judges_nothing) return {"RATIOS"};
  const ExitCode code = description.exit_code;
  if (code == ExitCode::ok) {
    return description.has_unchecked ? Cell{"UNCHECKED", Tone::warn} : Cell{"PASSED", Tone::good};
  }
  if (code == ExitCode::wrong) return {"WRONG", Tone::bad};
  return {code == ExitCode::incomplete ? "INCOMPLETE" : "FAILED", Tone::bad};
}

std::string failures_heading(const Description& description) {
  return description.failures_title.empty() ? counted(description.failures.size(), "failure")
                                            : description.failures_title;
}

void add_row(Table& table, std::vector<NamedCell> cells) {
  Row& row = table.rows.emplace_back();
  for (NamedCell& named : cells) {
    if (table.rows.size() == 1) table.columns.push_back({named.title, named.kind, named.minor});
    row.push_back(std::move(named.cell));
  }
}

bool has_cell(const Table& table, std::string_view column, std::string_view part) {
  const auto index =
      std::ranges::find(table.columns, column, &Column::title) - table.columns.begin();
  return std::ranges::any_of(table.rows, [&](const Row& row) {
    const std::string& text = row.at(index).text;
    return !text.empty() && text.find(part) != std::string::npos;
  });
}

void explain(Table& table, const std::string& column, const std::string& meaning) {
  if (has_cell(table, column))
    table.legend += (table.legend.empty() ? "" : " ") + column + ": " + meaning;
}

void explain_mark(Table& table, std::string_view column, const std::string& mark,
                  const std::string& meaning) {
  if (has_cell(table, column, mark))
    table.legend += (table.legend.empty() ? "" : " ") + mark + ": " + meaning;
}

void add_table(Description& description, Table table) {
  if (table.rows.empty()) return;
  for (auto column = std::ssize(table.columns) - 1; column >= 0; --column) {
    const auto is_blank = [column](const Row& row) { return row[column].text.empty(); };
    if (!std::all_of(table.rows.begin(), table.rows.end(), is_blank)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (Row& row : table.rows) row.erase(row.begin() + column);
  }
  description.tables.push_back(std::move(table));
}

void add_fact(Description& description, const std::string& name, const std::string& value) {
  if (!value.empty()) description.facts.push_back({name, value});
}

void add_to_list(std::string& list, const std::string& item) {
  if (!list.empty() && !item.empty()) list += ", ";
  list += item;
}

Cell figure_cell(std::optional<double> value, std::string (*spell)(double), Tone tone) {
  return value ? Cell{spell(*value), tone, value} : Cell{};
}

Cell count_cell(std::size_t count, Tone tone) {
  return count == 0 ? Cell{} : Cell{std::to_string(count), tone, static_cast<double>(count)};
}

}  // namespace gpukit
