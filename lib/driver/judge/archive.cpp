// Stored runs, cut down to what their analysis needs, so that many thousands fit in memory.
#include "driver/judge/archive.hpp"

#include <algorithm>
#include <bit>

#include "driver/documents/documents.hpp"
#include "driver/judge/environment.hpp"
#include "driver/judge/findings.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  return std::rotl((hash ^ value) * 0x9e3779b97f4a7c15, 29);
}

}  // namespace

TextId StoredRun::fact(TextId field) const {
  const auto found = std::lower_bound(facts.begin(), facts.end(), std::pair(field, TextId{0}));
  return found != facts.end() && found->first == field ? found->second : 0;
}

std::optional<std::string> Archive::add(const std::string& file, const Report& report) {
  const Context& context = report.context;
  if (const auto fingerprint = fingerprint_of(report)) {
    const auto [known, is_new] = by_fingerprint_.try_emplace(*fingerprint, runs_.size());
    if (!is_new) return runs_[known->second].file;
  }
  StoredRun run{.file = file,
                .date = context.date,
                .commit_date = context.commit_date,
                .commit = id_of(context.commit),
                .subject = id_of(context.commit_subject),
                .method = id_of(method_text(context)),
                .executable = id_of(executable_name(context)),
                .executable_path = id_of(context.executable),
                .configuration = id_of(configuration_text(context)),
                .compiler_family = id_of(compiler_family(context)),
                .hardware = id_of(hardware_text(context))};
  const Facts own = own_facts_of(context);
  run.facts.reserve(own.size() + context.properties.size());
  for (const Facts* facts : {&own, &context.properties}) {
    for (const auto& [field, value] : *facts) {
      if (value.empty()) continue;
      const TextId field_id = id_of(field);
      run.facts.emplace_back(field_id, id_of(value));
    }
  }
  std::sort(run.facts.begin(), run.facts.end());
  run.times.reserve(report.results.size());
  for (const Result& result : report.results) {
    if (is_timed(result)) {
      const double median_s = result.timing->median_s;
      const double mean_s = mean_time(result);
      run.times.push_back({id_of(result.spec.id), result.revision,
                           mean_s >= far_slower_alone * median_s ? mean_s : median_s,
                           best_time(result), result.inputs.empty() ? 0 : id_of(result.inputs),
                           result.status == Status::passed, result.is_trifle});
    } else if (exit_code_of(grade_of(result.status)) != ExitCode::ok) {
      run.failures.emplace_back(id_of(result.spec.id), result.status);
    }
  }
  run.complete = report.complete &&
                 std::ranges::all_of(context.workers,
                                     [](const WorkerInfo& worker) { return worker.error.empty(); });
  runs_.push_back(std::move(run));
  return std::nullopt;
}

std::optional<TextId> Archive::find(std::string_view text) const {
  const auto found = ids_.find(text);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

TextId Archive::id_of(std::string_view text) {
  // Runs name their cases and facts in much the same order, so a guess saves most look-ups.
  TextId id = followers_[latest_];
  if (texts_[id] != text) {
    id = find(text).value_or(static_cast<TextId>(texts_.size()));
    if (id == texts_.size()) {
      ids_.emplace(texts_.emplace_back(text), id);
      followers_.push_back(0);
    }
    followers_[latest_] = id;
  }
  return latest_ = id;
}

std::uint64_t hash_of_times(const Report& report) {
  std::uint64_t hash = 0;
  for (const Result& result : report.results) {
    if (!is_timed(result)) continue;
    hash = mixed(hash, std::hash<std::string>()(result.spec.id));
    hash = mixed(hash, std::bit_cast<std::uint64_t>(result.timing->median_s));
  }
  return hash;
}

std::optional<std::uint64_t> fingerprint_of(const Report& report) {
  const Context& context = report.context;
  if (!is_imported(context) && context.date.empty()) return std::nullopt;
  const std::string origin = joined({context.date, context.host, context.commit, context.executable,
                                     hardware_text(context), compiler_family(context)});
  return mixed(hash_of_times(report), std::hash<std::string>()(origin));
}

}  // namespace gpukit
