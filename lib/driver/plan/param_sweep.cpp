// The values that an entry gives each parameter of a workload: lists, ranges and paths.
#include "driver/plan/param_sweep.hpp"

#include <algorithm>
#include <filesystem>

#include "driver/plan/plan.hpp"
#include "gpukit/io/text.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

/// `2,5` is two values by the letter, and two and a half to much of the world.
void refuse_decimal_comma(const Given& value) {
  const std::string text(trimmed(value.text()));
  if (std::count(text.begin(), text.end(), ',') == 1 && !text.ends_with(',') &&
      text.find_first_not_of("+-,%0123456789") == std::string::npos) {
    value.fail(in_quotes(text) + " is ambiguous: the comma may be a decimal mark or separate two " +
               "values. Write a decimal point, or give each value by itself");
  }
}

/// Holds every 64-bit integer exactly.
long double range_end(std::string_view text, ParamInfo param) {
  param.choices.clear();
  const ParamValue end = parse_param(text, param);
  if (const auto* whole = std::get_if<std::int64_t>(&end)) return *whole;
  return std::get<double>(end);
}

/// One value, or those of a range: doubling from the first, while not past the last.
std::vector<ParamValue> parse_values(std::string_view text, const ParamInfo& param) {
  const bool is_numeric = param.kind == ParamKind::integer || param.kind == ParamKind::real;
  const auto ends = is_numeric ? split_range(text) : std::nullopt;
  if (!ends) return {parse_param(text, param)};
  const long double first = range_end(ends->first, param);
  const long double last = range_end(ends->second, param);
  if (first <= 0) {
    throw InputError("the range " + in_quotes(text) +
                     " doubles, so it must start above 0; list the values");
  }
  if (first > last) {
    throw InputError("the range " + in_quotes(text) + " runs backwards; put the smaller end first");
  }
  std::vector<ParamValue> values;
  for (long double value = first; value <= last;) {
    values.push_back(param.kind == ParamKind::integer ? static_cast<std::int64_t>(value)
                                                      : normalized(static_cast<double>(value)));
    value *= 2;
  }
  return values;
}

ParamValue parse_path(const std::string& text, const GivenParam& given, const ParamInfo& param) {
  if (text.empty()) return text;  // No file, in any folder.
  const std::string path = given.is_escaped ? unescaped_path(text) : text;
  return parse_param((std::filesystem::path(given.folder) / path).string(), param);
}

void add_values(ParamSweep& sweep, const GivenParam& given) {
  const ParamInfo& param = *sweep.info;
  for (const Given& list : given.values) {
    if (param.kind == ParamKind::path) {
      sweep.values.push_back(
          list.parse([&](const std::string& text) { return parse_path(text, given, param); }));
      continue;
    }
    if (param.kind == ParamKind::real) refuse_decimal_comma(list);
    for (const Given& item : list.list()) {
      const auto values =
          item.parse([&](std::string_view text) { return parse_values(text, param); });
      sweep.values.insert(sweep.values.end(), values.begin(), values.end());
      if (sweep.values.size() > max_cases) return;
    }
  }
}

}  // namespace

std::vector<ParamSweep> param_sweeps(const Entry& entry, const WorkloadInfo& workload) {
  std::vector<ParamSweep> sweeps;
  for (const ParamInfo& param : workload.params) {
    ParamSweep sweep{&param, {}};
    for (const auto& [name, given] : entry.params) {
      if (same_name(name, param.name)) add_values(sweep, given);
    }
    // A case id leaves out a parameter that is at its default, so there it means no sweep.
    if (sweep.values.empty() && !entry.is_one_case) sweep.values = param.sweep;
    if (sweep.values.empty()) sweep.values.push_back(param.default_value);
    for (ParamValue& value : sweep.values) value = normalized(value);
    sweeps.push_back(std::move(sweep));
  }
  std::sort(sweeps.begin(), sweeps.end(),
            [](const ParamSweep& a, const ParamSweep& b) { return a.info->name < b.info->name; });
  return sweeps;
}

}  // namespace gpukit
