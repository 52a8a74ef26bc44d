// Folds a plan's cases back into a short config.
//
// A list of ids would do, but a large suite's would pass the size limit of a config. So neighbours
// that differ in one axis merge, from the fastest-changing axis to the slowest. That is the reverse
// of expanding, so the config gives the same cases in the same order.
#include <algorithm>
#include <set>
#include <utility>

#include "driver/plan/plan.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/protocol/codec.hpp"

namespace gpukit {
namespace {

/// The values of one axis. Empty for a parameter that the workload lacks.
using Cell = std::vector<ParamValue>;
/// A cell for each axis, slowest first: the leading keys, the parameters, the trailing keys.
using Row = std::vector<Cell>;

constexpr auto leading_keys = names("workload", "backend", "dtype");
constexpr auto trailing_keys = names("layout", "memory", "threads", "shape", "variant");

Cell text_cell(std::string_view text) { return {std::string(text)}; }

Row row_of(const Case& spec, const std::set<std::string>& param_names) {
  Row row{text_cell(spec.workload), text_cell(spec.backend), text_cell(name_of(spec.dtype))};
  for (const std::string& name : param_names) {
    row.push_back(spec.params.contains(name) ? Cell{spec.params.at(name)} : Cell{});
  }
  row.insert(row.end(),
             {text_cell(name_of(spec.layout)), text_cell(name_of(spec.memory)),
              spec.threads == 0 ? text_cell("default") : Cell{std::int64_t{spec.threads}},
              text_cell(shape_text(spec.shape)), text_cell(name_of(spec.variant))});
  return row;
}

bool differ_only_in(const Row& a, const Row& b, std::size_t axis) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (i != axis && a[i] != b[i]) return false;
  }
  return !a[axis].empty() && !b[axis].empty();
}

std::vector<Row> merged_along(std::vector<Row> rows, std::size_t axis) {
  std::vector<Row> merged;
  for (Row& row : rows) {
    if (!merged.empty() && differ_only_in(merged.back(), row, axis)) {
      merged.back()[axis].push_back(std::move(row[axis].front()));
    } else {
      merged.push_back(std::move(row));
    }
  }
  return merged;
}

void write_cell(JsonWriter& json, std::string_view key, const Cell& cell) {
  if (cell.size() == 1) write_json(json.key(key), cell[0]);
  if (cell.size() > 1) write_json(json.key(key), cell);
}

void write_row(JsonWriter& json, const Row& row, const std::set<std::string>& param_names) {
  auto cell = row.begin();
  json.begin_object();
  for (const std::string_view key : leading_keys) write_cell(json, key, *cell++);
  json.key("params").begin_object();
  for (const std::string& name : param_names) write_cell(json, name, *cell++);
  json.end_object();
  for (const std::string_view key : trailing_keys) write_cell(json, key, *cell++);
  json.end_object();
}

}  // namespace

JsonWriter resolved_config(const Plan& plan) {
  std::set<std::string> param_names;
  for (const PlannedCase& planned : plan.cases) {
    for (const auto& param : planned.spec.params) param_names.insert(param.first);
  }
  auto rows =
      mapped(plan.cases, [&](const auto& planned) { return row_of(planned.spec, param_names); });
  for (std::size_t axis = rows.empty() ? 0 : rows.front().size(); axis-- > 0;) {
    rows = merged_along(std::move(rows), axis);
  }

  JsonWriter json;
  json.begin_object();
  for (const Setting& setting : setting_table())
    setting.field.write(json, setting.key, plan.settings);
  json.key("cases").begin_array();
  // An entry's path would start from wherever the config is saved. One in an id does not.
  if (std::any_of(plan.cases.begin(), plan.cases.end(),
                  [](const PlannedCase& planned) { return planned.has_relative_path; })) {
    for (const PlannedCase& planned : plan.cases) json.string(planned.spec.id);
  } else {
    for (const Row& row : rows) write_row(json, row, param_names);
  }
  json.end_array();
  json.end_object();
  return json;
}

}  // namespace gpukit
