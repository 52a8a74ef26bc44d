// Finds the cases of a run that solve one problem in different ways, and which of them is fastest.
#include "driver/judge/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "driver/stats/statistics.hpp"
#include "driver/stats/timing.hpp"

namespace gpukit {
namespace {

using ResultList = std::vector<const Result*>;

/// Yuen and Welch's test on the logarithms of the rounds' medians: rivals differ in their noise
/// too.
bool is_clearly_faster(const Timing& fast, const Timing& slow, double tail) {
  if (std::min(fast.rounds.size(), slow.rounds.size()) < least_repeats) return false;
  if (fast.median_s >= slow.median_s) return false;
  const Estimate lead = difference_of(trimmed_mean(logarithms(round_medians(fast.rounds)), trim),
                                      trimmed_mean(logarithms(round_medians(slow.rounds)), trim));
  return lead.value > std::max(std::log1p(least_lead), margin_of(lead, tail));
}

const std::vector<std::string>& tuning_params_of(const Case& spec, const Context& context) {
  static const std::vector<std::string> none;
  const auto found = context.tuning_params.find(spec.workload);
  return found == context.tuning_params.end() ? none : found->second;
}

/// Sets that agree in all but the variant and the parameters that `context` says only tune.
std::vector<ResultList> by_problem(const ResultList& results, const Context& context) {
  using ProblemKey = std::tuple<std::string, std::string, int, DType, std::vector<std::int64_t>,
                                Layout, MemoryKind, Params>;
  std::map<ProblemKey, std::size_t> index_of;
  std::vector<ResultList> sets;
  for (const Result* result : results) {
    const Case& spec = result->spec;
    Params params = spec.params;
    for (const std::string& name : tuning_params_of(spec, context)) params.erase(name);
    // Of a case that another tool measured, only the id is known.
    const ProblemKey problem{spec.backend.empty() ? spec.id : spec.workload,
                             spec.backend,
                             spec.threads,
                             spec.dtype,
                             spec.shape,
                             spec.layout,
                             spec.memory,
                             std::move(params)};
    const auto [entry, is_new] = index_of.emplace(problem, sets.size());
    if (is_new) sets.emplace_back();
    sets[entry->second].push_back(result);
  }
  return sets;
}

/// A parameter that changes a variant's bytes or flops does more than tune, whatever was declared.
bool tuning_changes_work(const ResultList& results) {
  std::map<Variant, const Result*> first_of;
  return std::any_of(results.begin(), results.end(), [&](const Result* result) {
    if (!result->timing) return false;
    const Result* first = first_of.emplace(result->spec.variant, result).first->second;
    return first->bytes != result->bytes || first->flops != result->flops;
  });
}

/// By variant, and with the baseline first.
void put_in_order(ResultList& results) {
  std::map<Variant, std::size_t> place{{Variant::plain, 0}};
  for (const Result* result : results) place.emplace(result->spec.variant, place.size());
  std::stable_sort(results.begin(), results.end(), [&](const Result* a, const Result* b) {
    return place[a->spec.variant] < place[b->spec.variant];
  });
  const bool has_plain = results.front()->spec.variant == Variant::plain;
  const auto baseline = std::find_if(results.begin(), results.end(), [&](const Result* result) {
    return result->timing && (!has_plain || result->spec.variant == Variant::plain);
  });
  if (baseline != results.end()) std::rotate(results.begin(), baseline, baseline + 1);
}

Rivals ranked(ResultList results, const std::vector<std::string>& tuning_params) {
  put_in_order(results);
  Rivals rivals{{}, tuning_params, {}};
  ResultList timed;
  for (const Result* result : results) {
    rivals.all.push_back({result});
    if (result->timing) timed.push_back(result);
  }
  if (timed.size() < 2) return rivals;

  // Any rival could come out on top by luck, and any speed-up could stray either way.
  const auto count = static_cast<double>(timed.size());
  const double winner_tail = std::min(false_winner_rate / count, pair_error_rate / 2);
  const double speedup_tail = pair_error_rate / (2 * (count - 1));

  const std::optional<Timing>& baseline = results.front()->timing;
  for (Rival& rival : rivals.all) {
    const std::optional<Timing>& own = rival.result->timing;
    if (!baseline || !own || rival.result == results.front()) continue;
    rival.speedup = baseline->median_s / own->median_s;
    rival.speedup_is_clear = is_clearly_faster(*own, *baseline, speedup_tail) ||
                             is_clearly_faster(*baseline, *own, speedup_tail);
  }
  std::stable_sort(timed.begin(), timed.end(), [](const Result* a, const Result* b) {
    return a->timing->median_s < b->timing->median_s;
  });
  for (const Result* result : timed) {
    if (!is_clearly_faster(*timed[0]->timing, *result->timing, winner_tail))
      rivals.fastest.push_back(result);
  }
  return rivals;
}

}  // namespace

std::vector<Rivals> find_rivals(const Report& report) {
  ResultList results;
  results.reserve(report.results.size());
  for (const Result& result : report.results) results.push_back(&result);
  std::vector<Rivals> sets;
  for (const ResultList& alike : by_problem(results, report.context)) {
    if (tuning_changes_work(alike)) {
      for (const ResultList& equal : by_problem(alike, {})) sets.push_back(ranked(equal, {}));
    } else {
      sets.push_back(ranked(alike, tuning_params_of(alike.front()->spec, report.context)));
    }
  }
  return sets;
}

}  // namespace gpukit
