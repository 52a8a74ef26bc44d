// Chooses what `compare` holds a new run against: one report, and earlier runs like it.
#include "driver/judge/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/documents/dates.hpp"
#include "driver/judge/environment.hpp"
#include "driver/stats/constants.hpp"
#include "driver/stats/steps.hpp"
#include "gpukit/io/input.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// An undated run counts as the oldest.
double moment_of(const auto& run) {
  return seconds_of_date(run.date).value_or(seconds_of_date(run.commit_date).value_or(-HUGE_VAL));
}

std::string some_files(const std::vector<std::string>& files) {
  constexpr std::size_t most = 5;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(most, files.size()); ++i)
    names.push_back(input_name(files[i]));
  return joined(names) +
         (files.size() > most ? fmt::format(" and {} more", files.size() - most) : "");
}

/// A real change in the history is no noise, so each case keeps only the baseline's level. The
/// baseline's place among the runs holds a null.
std::map<std::string, std::vector<double>> times_at_level(
    const Report& baseline, const Archive& archive, const std::vector<const StoredRun*>& runs,
    const std::map<std::string, LikeResult>& borrowed) {
  std::vector<const Result*> results;
  std::vector<std::string_view> sources;  // A run that lent its time must not count twice.
  std::unordered_map<std::uint64_t, std::size_t> index;
  for (const Result& result : baseline.results) {
    const auto id = archive.find(result.spec.id);
    if (!id || !is_timed(result)) continue;
    if (!borrowed.empty() && !borrowed.contains(result.spec.id)) continue;  // Of other hardware.
    index.emplace(StoredTime{*id, result.revision}.key(), results.size());
    const auto source = borrowed.find(result.spec.id);
    sources.push_back(source == borrowed.end() ? std::string_view() : source->second.file);
    results.push_back(&result);
  }
  std::vector<std::vector<double>> medians(results.size());
  std::vector<std::vector<double>> bests(results.size());
  std::vector<std::size_t> own(results.size());
  for (const StoredRun* run : runs) {
    if (run == nullptr) {
      for (std::size_t i = 0; i < results.size(); ++i) {
        own[i] = medians[i].size();
        medians[i].push_back(results[i]->timing->median_s);
        bests[i].push_back(0);
      }
      continue;
    }
    for (const StoredTime& time : run->times) {
      const auto found = index.find(time.key());
      if (found == index.end() || sources[found->second] == run->file) continue;
      const std::string& inputs = results[found->second]->inputs;
      if (time.inputs != 0 && !inputs.empty() && archive.text(time.inputs) != inputs) continue;
      medians[found->second].push_back(time.typical_s);
      bests[found->second].push_back(time.best_s);
    }
  }

  const StepSearch search(results.size());
  std::map<std::string, std::vector<double>> earlier;
  for (std::size_t i = 0; i < results.size(); ++i) {
    Cuts cuts;
    search.add_cuts(logarithms(medians[i]), cuts);
    const Stretch level = level_at(cuts, medians[i].size(), own[i]);
    std::vector<double>& times = earlier[results[i]->spec.id];
    for (std::size_t at = level.begin; at < level.end; ++at) {
      if (at != own[i]) times.push_back(bests[i][at]);
    }
  }
  return earlier;
}

}  // namespace

BaselineChooser::BaselineChooser(std::string old_file, Report old_report, const Report& new_report)
    : old_{std::move(old_file), std::move(old_report)},
      new_(new_report),
      old_fingerprint_(fingerprint_of(old_.report)),
      new_fingerprint_(fingerprint_of(new_)),
      old_times_(hash_of_times(old_.report)),
      new_times_(hash_of_times(new_)) {}

/// A copy of the old run would count twice, and one of the new run would pass its own slowdown off
/// as noise.
std::string BaselineChooser::why_unlike(const Report& report) const {
  const auto fingerprint = fingerprint_of(report);
  if (fingerprint && fingerprint == old_fingerprint_) return "a copy of OLD";
  if ((fingerprint && fingerprint == new_fingerprint_) ||
      (hash_of_times(report) == new_times_ && new_times_ != old_times_)) {
    return "a copy of NEW";
  }
  const auto is_like_either = [&](std::string (*trait)(const Context&)) {
    const std::string value = trait(report.context);
    return value == trait(old_.report.context) || value == trait(new_.context);
  };
  if (!is_like_either(method_text)) return "measured in another way";
  if (!is_like_either(configuration_text) ||
      (!compiler_family(report.context).empty() && !is_like_either(compiler_family))) {
    return "of another configuration";
  }
  if (!report.context.executable.empty() && !is_like_either(executable_name)) {
    return "of another executable";
  }
  if (!same_hardware(old_.report.context, report.context) &&
      !same_hardware(new_.context, report.context)) {
    return "from other hardware";
  }
  return "";
}

bool BaselineChooser::is_after_new(double moment) const {
  const double limit = moment_of(new_.context);
  return std::isfinite(limit) && moment > limit;
}

void BaselineChooser::offer(const std::string& file, Report report) {
  if (const std::string reason = why_unlike(report); !reason.empty()) {
    left_out_[reason].push_back(file);
    return;
  }
  const bool is_like_old = same_hardware(old_.report.context, report.context);
  if ((is_like_old ? like_old_ : like_only_new_).add(file, report)) {
    left_out_["a copy of another run"].push_back(file);
    return;
  }
  if (!is_like_old && !same_hardware(old_.report.context, new_.context) &&
      method_text(old_.report.context) == method_text(new_.context)) {
    offer_stand_in(file, std::move(report));
  }
}

void BaselineChooser::offer_stand_in(const std::string& file, Report report) {
  const double moment = moment_of(report.context);
  if (is_after_new(moment)) return;
  std::map<std::string_view, const Result*> by_id;
  for (const Result& result : new_.results) by_id[result.spec.id] = &result;
  bool lends = false;
  for (Result& result : std::exchange(report.results, {})) {
    const auto wanted = by_id.find(result.spec.id);
    if (wanted == by_id.end() || wanted->second->revision != result.revision ||
        inputs_differ(*wanted->second, result) || !is_timed(result)) {
      continue;
    }
    const auto [entry, is_first] = like_results_.try_emplace(result.spec.id);
    if (!is_first && moment < entry->second.moment) continue;
    entry->second = {moment, file, std::move(result)};
    lends = true;
  }
  if (lends && (!stand_in_ || moment >= moment_of(stand_in_->report.context))) {
    stand_in_ = {file, std::move(report)};
  }
}

/// The old report still says which cases there must be.
void BaselineChooser::fill_stand_in() {
  Report& report = stand_in_->report;
  report.complete = old_.report.complete;
  for (const auto& [id, like] : like_results_) report.results.push_back(like.result);
  std::set<std::string>& kept = stand_in_->of_other_hardware;
  std::set<std::string_view> new_ids;
  for (const Result& result : new_.results) new_ids.insert(result.spec.id);
  for (const Result& result : old_.report.results) {
    if (like_results_.contains(result.spec.id)) continue;
    report.results.push_back(result);
    if (is_timed(result) && new_ids.contains(result.spec.id)) kept.insert(result.spec.id);
  }
  std::string message = fmt::format("{} is from other hardware than NEW, so {} stands in for it.",
                                    input_name(old_.file), input_name(stand_in_->file));
  if (!kept.empty()) {
    message += fmt::format(" Cases that keep OLD's time, for want of a like one: {}, such as {}.",
                           kept.size(), in_quotes(*kept.begin()));
  }
  stand_in_->warnings.push_back({"other_baseline", std::move(message)});
}

void BaselineChooser::add_earlier_times(const Archive& archive, Baseline& baseline) {
  std::vector<std::pair<double, const StoredRun*>> dated;
  std::vector<std::string> later;
  for (const StoredRun& run : archive.runs()) {
    if (run.file == baseline.file) continue;
    dated.emplace_back(moment_of(run), &run);
    if (is_after_new(dated.back().first)) later.push_back(run.file);
  }
  // Later runs may hold the very slowdown that is looked for, so they are a last resort.
  if (dated.size() - later.size() + 1 >= least_repeats) {
    std::erase_if(dated, [&](const auto& entry) { return is_after_new(entry.first); });
    if (!later.empty()) left_out_["dated after NEW"] = later;
  } else if (!later.empty()) {
    baseline.warnings.push_back(
        {"history_after_new", some_files(later) + ": dated after NEW, so a slowdown that they "
                                                  "share with NEW would pass for noise."});
  }
  const double moment = moment_of(baseline.report.context);
  dated.emplace_back(std::isfinite(moment) ? moment : HUGE_VAL, nullptr);
  std::ranges::stable_sort(dated, {}, [](const auto& entry) { return entry.first; });
  const auto own =
      std::ranges::find_if(dated, [](const auto& entry) { return !entry.second; }) - dated.begin();
  std::vector<const StoredRun*> runs;
  for (std::ptrdiff_t i = 0; i < std::ssize(dated); ++i) {
    if (std::cmp_less_equal(std::abs(i - own), level_runs)) runs.push_back(dated[i].second);
  }
  baseline.earlier = times_at_level(baseline.report, archive, runs, like_results_);
}

Baseline BaselineChooser::choose() && {
  const bool stands_in = stand_in_.has_value();
  if (stands_in) fill_stand_in();
  Baseline baseline = stands_in ? std::move(*stand_in_) : std::move(old_);
  add_earlier_times(stands_in ? like_only_new_ : like_old_, baseline);
  for (const StoredRun& run : (stands_in ? like_old_ : like_only_new_).runs()) {
    left_out_["from other hardware"].push_back(run.file);
  }
  for (const auto& [reason, files] : left_out_) {
    baseline.warnings.push_back(
        {"history_left_out", fmt::format("{}: left out, as {}.", some_files(files), reason)});
  }
  return baseline;
}

}  // namespace gpukit
