// The figures that the HTML report plots, as the JSON that its scripts read.
#include <cmath>

#include "driver/documents/parts.hpp"
#include "driver/judge/kokkos_versions.hpp"
#include "driver/report/application.hpp"
#include "driver/report/case_cells.hpp"
#include "driver/report/case_labels.hpp"
#include "driver/report/escape.hpp"
#include "driver/report/figures.hpp"
#include "driver/report/formats.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// A time whose interval reaches further than this from its median is drawn as noisy.
constexpr double firm_reach = 0.1;

/// What must be equal for two cases to lie on one curve, beside backend and variant.
std::string setup_text(const Case& spec, const Rivals& rivals) {
  std::string text(name_of(spec.dtype));
  if (spec.shape.size() > 1) add_to_list(text, std::to_string(spec.shape.size()) + "-D");
  add_to_list(text, options_text(rivals));
  return text;
}

/// The bandwidth that the case was held to, or would have been, had arithmetic not bound it first.
std::optional<double> memory_roof(const Result& result, const std::vector<Ceiling>& ceilings) {
  if (result.roof != Roof::compute && result.bytes_per_second && result.ceiling_fraction > 0) {
    return *result.bytes_per_second / *result.ceiling_fraction;
  }
  if (!result.execution) return std::nullopt;
  const Case& spec = result.spec;
  const Execution& ran = *result.execution;
  const auto distance = [&](const Ceiling& ceiling) {
    return std::pair(ceiling.memory != spec.memory,
                     std::abs(ceiling.working_set_bytes - ran.working_set_bytes));
  };
  const Ceiling* nearest = nullptr;
  for (const Ceiling& ceiling : ceilings) {
    const bool fits = ceiling.backend == spec.backend && ceiling.threads == spec.threads &&
                      ceiling.traffic == ran.traffic && ceiling.mix == ran.mix &&
                      ceiling.cache_level == result.cache_level;
    if (fits && (nearest == nullptr || distance(ceiling) < distance(*nearest))) nearest = &ceiling;
  }
  return nearest == nullptr ? std::nullopt : std::optional(nearest->bytes_per_second);
}

/// Where a case with flops stands in the roofline, and the roofs above it.
void write_roofline_place(JsonWriter& json, const Result& result, const Report& report) {
  const Case& spec = result.spec;
  const DType real =
      result.execution.value_or(Execution{}).flop_dtype.value_or(traits_of(spec.dtype).lane);
  json.key("rate").real(*result.flops_per_second);
  json.key("real").string(name_of(real));
  for (const ComputeCeiling& ceiling : report.compute_ceilings) {
    if (ceiling.backend != spec.backend || ceiling.threads != spec.threads || ceiling.dtype != real)
      continue;
    if (ceiling.flops_per_second > 0) json.key("peak").real(ceiling.flops_per_second);
    break;
  }
  if (!(result.bytes > 0 && result.flops > 0)) return;
  json.key("intensity")
      .real(static_cast<double>(*result.flops) / static_cast<double>(*result.bytes));
  json.key("level").string(printable(result.cache_level));
  if (const auto roof = memory_roof(result, report.ceilings); roof > 0)
    json.key("bandwidth").real(*roof);
}

/// Adds the bandwidths at the ends of the time's interval.
void write_speed_interval(JsonWriter& json, const Timing& timing, double speed) {
  if (!(timing.ci_low_s > 0 && timing.ci_high_s > 0)) return;
  json.key("low").real(speed * timing.median_s / *timing.ci_high_s);
  json.key("high").real(speed * timing.median_s / *timing.ci_low_s);
}

void write_point(JsonWriter& json, const Result& result, const Rivals& rivals, const Report& report,
                 bool names_kokkos) {
  const Cell reach = interval_cell(result.timing);
  std::string tip = result.spec.id + '\n' + duration_text(result.timing->median_s);
  tip += reach.value ? " +/- " + reach.text : " with no interval";
  std::string series = backend_label(result.spec);
  const std::string version = kokkos_version_of(report.context, result.spec.backend);
  if (names_kokkos && !version.empty()) add_to_list(series, "Kokkos " + version);
  json.begin_object();
  if (!reach.value || *reach.value > firm_reach) json.key("noisy").boolean(true);
  json.key("workload").string(printable(result.spec.workload));
  json.key("setup").string(printable(setup_text(result.spec, rivals)));
  json.key("problem").string(printable(problem_text(rivals)));
  json.key("backend").string(printable(result.spec.backend));
  json.key("series").string(printable(series));
  json.key("variant").string(printable(variant_text(result.spec, rivals)));
  json.key("baseline")
      .boolean(&result == rivals.all[0].result &&
               (rivals.all.size() > 1 || result.spec.variant == Variant::plain));
  if (result.status == Status::unchecked) {
    json.key("unchecked").boolean(true);
    add_to_list(tip, "unchecked");
  }
  if (result.bytes > 0 && result.bytes_per_second > 0) {
    const bool has_working_set = result.execution && result.execution->working_set_bytes > 0;
    const auto size =
        static_cast<double>(has_working_set ? result.execution->working_set_bytes : *result.bytes);
    json.key("size").real(size);
    json.key("speed").real(*result.bytes_per_second);
    write_speed_interval(json, *result.timing, *result.bytes_per_second);
    add_to_list(tip, bandwidth_text(*result.bytes_per_second) + " over " + size_text(size));
  }
  if (result.flops_per_second > 0) {
    write_roofline_place(json, result, report);
    add_to_list(tip, flop_rate_text(*result.flops_per_second));
  }
  if (result.ceiling_fraction > 0) {
    const std::string roof(name_of(result.roof.value_or(Roof::memory)));
    json.key("roof").string(roof);
    json.key("share").real(*result.ceiling_fraction);
    json.key("shareText").string(percent_text(*result.ceiling_fraction));
    add_to_list(tip, percent_text(*result.ceiling_fraction) + " of the " + roof + " ceiling");
  }
  json.key("tip").string(printable_lines(tip));
  json.end_object();
}

void write_caches(JsonWriter& json, const BackendInfo& backend) {
  for (const Cache& cache : backend.caches) {
    const double capacity = static_cast<double>(cache.bytes) * cache.instances;
    json.begin_object();
    json.key("backend").string(printable(backend.name));
    json.key("level").integer(cache.level);
    json.key("size").real(capacity);
    json.key("text").string(size_text(capacity));
    json.end_object();
  }
}

/// Opens a row of the forest plot.
void begin_estimate(JsonWriter& json, const std::string& label, double ratio, Tone tone) {
  json.begin_object();
  json.key("label").string(printable(label));
  json.key("ratio").real(ratio);
  json.key("text").string(change_text(ratio));
  json.key("tone").string(name_of(tone));
}

void begin_forest(JsonWriter& json, std::string_view title, std::string_view legend) {
  json.key("forest").begin_object();
  json.key("title").string(title);
  json.key("legend").string(printable(legend));
  json.key("rows").begin_array();
}

}  // namespace

void write_plot_data(JsonWriter& json, const Report& report) {
  write_breakdown(json, report);
  KokkosVersions versions;
  versions.add(report);
  const bool names_kokkos = !versions.caveats().empty();
  json.key("firmReach").string(percent_text(firm_reach));
  json.key("points").begin_array();
  for (const Rivals& rivals : find_rivals(report)) {
    for (const Rival& rival : rivals.all) {
      if (rival.result->timing && has_axes(rival.result->spec))
        write_point(json, *rival.result, rivals, report, names_kokkos);
    }
  }
  json.end_array();
  json.key("caches").begin_array();
  for (const WorkerInfo& worker : report.context.workers) {
    for (const BackendInfo& backend : worker.backends) write_caches(json, backend);
  }
  json.end_array();
}

void write_plot_data(JsonWriter& json, const Comparison& comparison) {
  write_breakdown(json, comparison);
  begin_forest(json, "Change in time",
               "New time over old, with its interval. Right is slower. The band is the threshold.");
  for (const ComparedCase* compared : gravest_first(comparison)) {
    if (!(compared->ratio > 0) || compared->is_trifle) continue;
    begin_estimate(json, readable_id(compared->id), *compared->ratio, tone_of(*compared));
    if (compared->ci_low > 0) json.key("low").real(*compared->ci_low);
    if (compared->ci_high > 0) json.key("high").real(*compared->ci_high);
    json.key("threshold").real(compared->threshold);
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

void write_plot_data(JsonWriter& json, const Fleet& fleet) {
  const auto slowest_first = [](const FleetMember& member) {
    return -member.relative_time.value_or(0);
  };
  begin_forest(json, "Time against like hardware",
               "Each member's time over its peers' median, in its median case. Right is slower.");
  for (const FleetMember* member : sorted_by(fleet.members, slowest_first)) {
    if (!(member->relative_time > 0)) break;
    if (member->has(Problem::duplicate) && tone_of(*member) != Tone::bad) continue;
    const Tone tone = member->findings.empty() ? Tone::quiet : tone_of(*member);
    begin_estimate(json, member->name, *member->relative_time, tone);
    json.end_object();
  }
  json.end_array();
  json.end_object();
}

}  // namespace gpukit
