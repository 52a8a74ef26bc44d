// Ratios of times to a baseline along one axis, parameter or tag.
#include "driver/judge/versus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "driver/judge/archive.hpp"
#include "driver/judge/case_traits.hpp"
#include "driver/judge/kokkos_versions.hpp"
#include "driver/judge/run_times.hpp"
#include "driver/judge/verdict.hpp"
#include "gpukit/io/input.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// One timed result, with its value of the key, and all else that tells it from others.
struct VersusEntry {
  const NamedReport* source;
  const Result* result;
  std::string value;
  Facts identity;
  std::string hardware;
  std::string setting;  ///< The hardware, and the run's other traits.
  std::string inputs;
};

using VersusEntries = std::vector<const VersusEntry*>;

std::string facts_text(const Facts& facts) {
  std::string text;
  for (const auto& [name, value] : facts) text.append(name).append("=").append(value) += '\n';
  return text;
}

std::optional<std::string> take_trait(Facts& traits, const std::string& key) {
  const auto found =
      std::ranges::find_if(traits, [&](const auto& trait) { return same_name(trait.first, key); });
  if (found == traits.end()) return std::nullopt;
  return std::move(traits.extract(found).mapped());
}

/// The results that have the key. `tag.NAME` reaches a tag that is named like an axis.
std::vector<VersusEntry> entries_of(const std::vector<NamedReport>& reports, const std::string& key,
                                    std::vector<Warning>& warnings) {
  std::vector<VersusEntry> entries;
  std::set<std::string> keys{"file"};
  std::size_t untimed = 0;
  std::map<std::pair<std::uint64_t, std::string>, std::string> originals;
  for (const NamedReport& source : reports) {
    const Context& context = source.report.context;
    Facts of_run = run_traits(context);
    for (const auto& trait : of_run) keys.insert(trait.first);
    const auto run_value = key == "file"
                               ? source.file
                               : take_trait(of_run, key.starts_with("tag.") ? key.substr(4) : key);
    const std::string hardware = hardware_text(context);
    const std::string setting = hardware + facts_text(of_run);
    const auto [original, is_new] = originals.try_emplace(
        {hash_of_times(source.report), setting + run_value.value_or("")}, source.file);
    if (!is_new && std::ranges::any_of(source.report.results, is_timed)) {
      warnings.push_back({"duplicate", input_name(source.file) + ": left out, as a copy of " +
                                           input_name(original->second)});
      continue;
    }
    for (const Result& result : source.report.results) {
      untimed += is_measured(result.status) || result.status == Status::unsupported ? 0 : 1;
      if (!is_timed(result)) continue;
      Facts identity = case_traits(result, context);
      for (const auto& trait : identity) keys.insert(trait.first);
      std::optional<std::string> value = take_trait(identity, key);
      if (!value) value = run_value;
      if (!value) continue;
      if (key != "cache") identity["/method"] = method_text(context);
      if (key != "workload") identity["/revision"] = std::to_string(result.revision);
      entries.push_back(
          {&source, &result, *value, std::move(identity), hardware, setting, result.inputs});
    }
  }
  if (entries.empty()) {
    if (!keys.contains("workload")) throw InputError("no case was timed; only `run` times cases");
    throw InputError(unknown_name("key", key, {keys.begin(), keys.end()}));
  }
  if (untimed > 0) {
    warnings.push_back({"failed_cases", fmt::format("Left out, since they failed: {}.", untimed)});
  }
  return entries;
}

/// Without what the baseline's backend or variant need not have: a count of threads, or a
/// parameter that only tunes.
Facts loose_identity(const VersusEntry& entry, const std::string& key) {
  Facts identity = entry.identity;
  if (same_name(key, "backend")) identity.erase("threads");
  const auto& tuning = entry.source->report.context.tuning_params;
  const auto params = tuning.find(entry.result->spec.workload);
  if (same_name(key, "variant") && params != tuning.end()) {
    for (const std::string& name : params->second) identity.erase(name);
  }
  return identity;
}

/// The baselines that are most like `entry`: from its kind of run, else its hardware, else any. Of
/// those that differ in what `loose_identity` leaves out, the fastest is the fair one.
VersusEntries closest_baselines(const VersusEntry& entry, VersusEntries candidates) {
  const auto prefer = [&](auto VersusEntry::*member, const VersusEntry& model) {
    const auto differs = [&](const VersusEntry* other) { return other->*member != model.*member; };
    if (!std::ranges::all_of(candidates, differs)) std::erase_if(candidates, differs);
  };
  prefer(&VersusEntry::inputs, entry);
  prefer(&VersusEntry::setting, entry);
  prefer(&VersusEntry::hardware, entry);
  prefer(&VersusEntry::identity, entry);
  const VersusEntry& fastest = *std::ranges::min(
      candidates, {}, [](const VersusEntry* other) { return other->result->timing->median_s; });
  prefer(&VersusEntry::identity, fastest);
  prefer(&VersusEntry::hardware, fastest);
  prefer(&VersusEntry::inputs, fastest);
  return candidates;
}

/// Several runs of one case show the drift between runs, which one run's rounds cannot.
Estimate pooled_log_time(const VersusEntries& entries) {
  Estimate own = log_time_of(*entries.front()->result);
  if (entries.size() == 1) return own;
  std::vector<double> logs;
  for (const VersusEntry* entry : entries)
    logs.push_back(log_time(entry->result->timing->median_s));
  const Estimate between = trimmed_mean(logs, 0);
  own.value = between.value;
  own.standard_error /= std::sqrt(static_cast<double>(entries.size()));
  return between.standard_error >= own.standard_error ? between : own;
}

TimeRatio ratio_with_margin(double log_ratio, std::optional<double> margin) {
  TimeRatio ratio{ratio_from_log(log_ratio), std::nullopt};
  if (margin)
    ratio.interval = {ratio_from_log(log_ratio - *margin), ratio_from_log(log_ratio + *margin)};
  return ratio;
}

/// With Welch's interval, since two backends need not be equally noisy.
VersusRow versus_row(const VersusEntries& runs, const VersusEntries& baselines) {
  const Estimate time = pooled_log_time(runs);
  const Estimate base = pooled_log_time(baselines);
  std::optional<double> margin;
  if (time.degrees_of_freedom > 0 && base.degrees_of_freedom > 0) {
    const double a = std::pow(time.standard_error, 2);
    const double b = std::pow(base.standard_error, 2);
    const double spread = a * a / time.degrees_of_freedom + b * b / base.degrees_of_freedom;
    margin = margin_of({0, std::sqrt(a + b), spread > 0 ? (a + b) * (a + b) / spread : 1},
                       interval_tail);
  }
  const Result& result = *runs.front()->result;
  const Result& baseline = *baselines.front()->result;
  return {result.spec.id,
          baseline.spec.id,
          runs.front()->source->file,
          std::exp(time.value),
          std::exp(base.value),
          ratio_with_margin(time.value - base.value, margin),
          result.status == Status::unchecked || baseline.status == Status::unchecked};
}

/// Cases share rounds and baselines, so their errors are taken to add up, and not to cancel.
TimeRatio geometric_mean(const std::vector<VersusRow>& rows) {
  const auto count = static_cast<double>(rows.size());
  double mean = 0;
  std::optional<double> margin = 0;
  for (const VersusRow& row : rows) {
    mean += std::log(row.ratio.value) / count;
    if (!row.ratio.interval) margin.reset();
    if (margin) *margin += std::log(row.ratio.interval->high / row.ratio.value) / count;
  }
  return ratio_with_margin(mean, margin);
}

/// The sides go by their backends, and by their values of the key where those do not tell.
void add_versions(const VersusEntries& runs, const VersusEntries& baselines, const std::string& key,
                  KokkosVersions& versions) {
  const auto version_of = [](const VersusEntry* entry) {
    return kokkos_version_of(entry->source->report.context, entry->result->spec.backend);
  };
  const bool by_value =
      !same_name(key, "backend") && version_of(runs.front()) != version_of(baselines.front());
  for (const VersusEntries* side : {&runs, &baselines}) {
    for (const VersusEntry* entry : *side) {
      const std::string& backend = entry->result->spec.backend;
      versions.add(by_value ? fmt::format("{} with {}={}", backend, key, entry->value) : backend,
                   version_of(entry));
    }
  }
}

/// What disturbed a time disturbs its ratio. Each kind of warning is passed on once.
void pass_on_warnings(const VersusEntries& entries, std::vector<Warning>& warnings) {
  const auto pass_on = [&](const std::string& where, const std::vector<Warning>& own) {
    for (const auto& [code, message] : own) {
      // No ratio depends on a ceiling.
      if (code.ends_with("_ceiling") || std::ranges::count(warnings, code, &Warning::code) > 0)
        continue;
      warnings.push_back({code, fmt::format("First in {}: {}", where, message)});
    }
  };
  for (const VersusEntry* entry : entries) {
    pass_on(input_name(entry->source->file), entry->source->report.context.warnings);
    pass_on(entry->result->spec.id, entry->result->warnings);
  }
}

}  // namespace

Versus versus_of(const std::vector<NamedReport>& reports, const std::string& key,
                 const std::string& baseline) {
  Versus versus{key, baseline, {}, {}, {}};
  for (const NamedReport& source : reports) versus.files.push_back(source.file);
  const std::vector<VersusEntry> entries = entries_of(reports, key, versus.warnings);

  std::map<std::string, bool> is_baseline;
  std::vector<std::string> values;
  std::map<Facts, VersusEntries> baselines;
  std::map<std::string, std::size_t> index;
  std::vector<VersusEntries> others;
  for (const VersusEntry& entry : entries) {
    if (!is_baseline.contains(entry.value)) {
      is_baseline[entry.value] = same_value(entry.value, baseline);
      values.push_back(entry.value);
    }
    if (is_baseline[entry.value]) {
      baselines[loose_identity(entry, key)].push_back(&entry);
      continue;
    }
    const std::string name =
        entry.value + '\n' + entry.inputs + entry.setting + facts_text(entry.identity);
    const auto [known, is_new] = index.try_emplace(name, others.size());
    if (is_new) others.emplace_back();
    others[known->second].push_back(&entry);
  }
  if (baselines.empty()) throw InputError(unknown_name(printable(key), baseline, values));

  std::map<std::string, std::vector<VersusRow>> rows;
  std::vector<std::string> unpaired;
  std::vector<std::string> on_other_inputs;
  std::set<std::pair<std::string, std::string>> crossings;
  KokkosVersions versions;
  for (const VersusEntries& runs : others) {
    const VersusEntry& entry = *runs.front();
    const auto candidates = baselines.find(loose_identity(entry, key));
    if (candidates == baselines.end()) {
      unpaired.push_back(entry.result->spec.id);
    } else {
      const VersusEntries closest = closest_baselines(entry, candidates->second);
      rows[entry.value].push_back(versus_row(runs, closest));
      add_versions(runs, closest, key, versions);
      pass_on_warnings(runs, versus.warnings);
      pass_on_warnings(closest, versus.warnings);
      const VersusEntry& base = *closest.front();
      if (entry.inputs != base.inputs && !entry.inputs.empty() && !base.inputs.empty() &&
          entry.result->spec.id == base.result->spec.id) {
        on_other_inputs.push_back(entry.result->spec.id);
      }
      if (!same_hardware(entry.source->report.context, base.source->report.context)) {
        crossings.emplace(entry.hardware, base.hardware);
      }
    }
  }
  if (rows.empty()) {
    throw InputError(
        fmt::format("no case differs from one with {} in that alone, and was measured "
                    "in the same way",
                    in_quotes(key + '=' + baseline)));
  }
  versus.caveats = versions.caveats();
  for (const std::string& value : values) {
    if (!rows.contains(value)) continue;
    versus.groups.push_back({value, geometric_mean(rows[value]), std::move(rows[value])});
  }
  for (const auto& [own, other] : crossings) {
    versus.warnings.push_back(
        {"other_hardware",
         fmt::format("Times on {} have a baseline on {}, so their ratios show the hardware too.",
                     own, other)});
  }
  if (!on_other_inputs.empty()) {
    versus.warnings.push_back(
        {"other_inputs", fmt::format("Ratios that also show a change of files or arguments: {}, "
                                     "such as {}.",
                                     on_other_inputs.size(), on_other_inputs.front())});
  }
  if (!unpaired.empty()) {
    versus.warnings.push_back({"no_baseline", fmt::format("Left out, since they have no baseline: "
                                                          "{}, such as {}.",
                                                          unpaired.size(), unpaired.front())});
  }
  return versus;
}

}  // namespace gpukit
