// Decides which process runs which case, and when, for one build or for two in alternation.
#include "driver/run/scheduler.hpp"

#include <algorithm>
#include <tuple>

#include "driver/launch/interrupt.hpp"
#include "gpukit/protocol/spelling.hpp"

namespace gpukit {
namespace {

constexpr int most_turns = 8;
constexpr int least_turn_samples = 3;
constexpr double shortest_sample_s = 1e-4;

/// Both sides hold their operands at once. A GPU would also change its context at every turn.
bool can_take_turns(const Result& result, const Catalogue& catalogue) {
  constexpr std::int64_t most_bytes = 64 << 20;
  const auto is_its_device = [&](const BackendInfo& backend) {
    return backend.name == result.spec.backend && backend.is_device();
  };
  return result.timing && result.execution && result.execution->working_set_bytes <= most_bytes &&
         std::ranges::none_of(catalogue.worker.backends, is_its_device);
}

bool needs_own_process(const CaseSides& sides) {
  return std::any_of(sides.begin(), sides.end(), std::mem_fn(&Measurement::fresh_process));
}

}  // namespace

std::vector<ProcessGroup> group_by_process(std::vector<CaseSides> cases) {
  using WorkerOfSide = std::map<std::size_t, std::size_t>;
  std::map<std::tuple<WorkerOfSide, std::string, int>, std::size_t> group_of;
  std::vector<ProcessGroup> groups;
  for (CaseSides& sides : cases) {
    std::erase_if(sides, [](const Measurement* side) { return !side->is_open(); });
    if (sides.empty()) continue;
    WorkerOfSide workers;
    for (const Measurement* side : sides) workers[side->side] = side->worker;
    const Case& spec = sides.front()->result.spec;
    const auto [entry, is_new] =
        group_of.emplace(std::tuple(workers, spec.backend, spec.threads), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(std::move(sides));
  }
  // Those that need a process to themselves go first, so that the rest can share the next.
  for (ProcessGroup& group : groups) {
    std::stable_partition(group.begin(), group.end(), needs_own_process);
  }
  return groups;
}

void Scheduler::run_round(const std::vector<ProcessGroup>& groups, Task task) {
  for (std::size_t group = 0; group < groups.size(); ++group) {
    with_process([&] {
      for (const CaseSides& sides : groups[group]) run_case(group, sides, task);
      hooks_.after_group(group);
    });
  }
}

void Scheduler::with_process(const std::function<void()>& body) {
  if (interrupted_) return;
  try {
    body();
    end_processes();
  } catch (const Interrupted&) {
    interrupted_ = true;
    sources_.clear();
  }
}

void Scheduler::run_case(std::size_t group, const CaseSides& sides, Task task) {
  const bool alternates = sides.size() > 1;
  // Both start before either measures, so that no start-up comes between the two halves of a pair.
  for (const Measurement* side : sides) {
    if (alternates && source_for(*side).start()) source_for(*side).pause();
  }
  const Turns turns = turns_for(sides, task);
  task.turn_samples = turns.samples;
  for (int turn = 1; turn <= turns.count; ++turn) {
    if (turns.count > 1) task.turn = turn;
    task.has_next_turn = turn < turns.count;
    for (Measurement* side : sides) {
      if (!side->is_open()) continue;
      ask(*side, task);
      if (alternates) source_for(*side).pause();
      hooks_.after_outcome(group, *side, source_for(*side));
    }
  }
  if (task.time && needs_own_process(sides)) end_processes();
}

/// The machine's speed moves within milliseconds, so short calls alternate several times. Their
/// samples stay as long as in a whole round, since a shorter one could miss a rare slow call.
Scheduler::Turns Scheduler::turns_for(const CaseSides& sides, Task task) {
  const Sampling& sampling = settings_.sampling;
  if (sides.size() < 2 || task.check || sampling.cache == CacheMode::cold) return {};
  double sample_s = shortest_sample_s;
  for (const Measurement* side : sides) {
    if (!can_take_turns(side->result, source_for(*side).catalogue())) return {};
    const Timing& timing = *side->result.timing;
    sample_s =
        std::max(sample_s, timing.median_s * static_cast<double>(timing.rounds.back().batch));
  }
  const auto samples =
      static_cast<int>(std::min<double>(sampling.budget_s / sample_s, sampling.max_samples));
  const int count = std::min({most_turns, samples / 2, sampling.max_samples / least_turn_samples});
  if (count < 2) return {};
  const int in_each =
      std::max({least_turn_samples, samples / count, (sampling.min_samples - 1) / count + 1});
  if (in_each > sampling.max_samples / count) return {};
  return {count, in_each};
}

void Scheduler::ask(Measurement& measurement, Task task) {
  Result& result = measurement.result;
  Request request{result.spec, task.seed.value_or(settings_.seed), task.check, {}, {}};
  request.turn = task.turn;
  request.check_timed = !task.has_next_turn;
  if (request.check_timed) request.right_digests = measurement.right_digests;
  request.is_repeat = task.is_repeat;
  request.is_drawn = measurement.is_drawn;
  if (task.time) request.sampling = settings_.sampling;
  if (task.turn > 0)
    request.sampling->min_samples = request.sampling->max_samples = task.turn_samples;
  if (!dump_dir_.empty()) request.dump_dir = dump_dir_ + '/' + case_folder_name(result.spec.id);

  throw_if_interrupted();
  if (task.turn <= 1) hooks_.before_request(measurement);
  OutcomeSource& source = source_for(measurement);
  measurement.add(source.run(request), task.turn > 1);
  if (measurement.has_failed()) result.reproduce = source.command_for(request);
}

OutcomeSource& Scheduler::source_for(const Measurement& measurement) {
  const std::pair key(measurement.side, measurement.worker);
  if (sources_.contains(key)) return *sources_[key];
  // A ceiling may come from another worker, which the idle one would disturb.
  const auto on_this_side = [&](const auto& open) { return open.first.first == key.first; };
  if (std::any_of(sources_.begin(), sources_.end(), on_this_side)) end_processes();
  return *(sources_[key] = hooks_.open_source(measurement));
}

void Scheduler::end_processes() {
  for (const auto& open : sources_) {
    std::string trouble = open.second->finish();
    if (bad_exit_.empty()) bad_exit_ = std::move(trouble);
  }
  sources_.clear();
}

}  // namespace gpukit
