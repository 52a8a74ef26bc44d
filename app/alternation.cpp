// Runs the cases of two builds in turn, on fresh processes, with the idle one stopped.
#include "alternation.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "gpukit/analysis/statistics.hpp"
#include "gpukit/core/error.hpp"
#include "gpukit/launch/interrupt.hpp"

namespace gpukit {
namespace {

/// Contests with the same key can share one process of each build.
std::string process_key(const Contest& contest) {
  const Case& spec = case_of(contest);
  std::string key = fmt::format("{}\n{}", spec.backend, spec.threads);
  for (const std::optional<Contender>& contender : contest) {
    key += '\n';
    if (contender) key += contender->worker.path + (contender->fresh_process ? spec.id : "");
  }
  return key;
}

std::array<std::size_t, 2> sides_in_order(bool old_first) {
  return old_first ? std::array<std::size_t, 2>{0, 1} : std::array<std::size_t, 2>{1, 0};
}

using Workers = std::array<std::optional<Worker>, 2>;

/// Both start before either measures, so that no start-up comes between the two halves of a pair.
Workers start_workers(const Contest& contest, bool old_first) {
  Workers workers;
  for (const std::size_t side : sides_in_order(old_first)) {
    if (const std::optional<Contender>& contender = contest.at(side)) {
      Worker& worker = workers.at(side).emplace(contender->worker);
      worker.start();
      worker.pause();
    }
  }
  return workers;
}

}  // namespace

const Case& case_of(const Contest& contest) {
  for (const std::optional<Contender>& contender : contest) {
    if (contender) return contender->result.spec;
  }
  throw Error("a case belongs to neither build");
}

std::vector<Contest> Alternation::check(std::vector<Contest> contests) {
  std::vector<Bout> bouts;
  bouts.reserve(contests.size());
  for (Contest& contest : contests) bouts.push_back({&contest});
  bouts_planned_ = bouts.size() * static_cast<std::size_t>(settings_.rounds + 1);
  run_round(bouts, true, "checking");

  std::vector<Contest> checked;
  for (const Bout& bout : bouts) {
    if (bout.done) checked.push_back(std::move(*bout.contest));
  }
  return checked;
}

std::vector<std::optional<TimedPair>> Alternation::measure(const std::vector<Turn>& turns,
                                                           const Outlook& outlook) {
  std::vector<Bout> bouts;
  bouts.reserve(turns.size());
  for (const Turn& turn : turns) bouts.push_back({entered_.at(turn.index), turn.old_first});
  bouts_planned_ = bouts_done_ + outlook.pairs_left;
  run_round(bouts, false, name_of(outlook.stage));

  std::vector<std::optional<TimedPair>> pairs(bouts.size());
  for (std::size_t i = 0; i < bouts.size(); ++i) {
    const auto& [old_s, new_s] = bouts[i].seconds;
    if (old_s && new_s) pairs[i] = TimedPair{*old_s, *new_s};
  }
  return pairs;
}

double Alternation::elapsed_s() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Alternation::run_round(std::vector<Bout>& bouts, bool check, std::string_view stage) {
  if (interrupted_) return;
  std::map<std::string, std::vector<Bout*>> groups;
  for (Bout& bout : bouts) groups[process_key(*bout.contest)].push_back(&bout);
  try {
    for (const auto& group : groups) run_on_shared_processes(group.second, check, stage);
  } catch (const Interrupted&) {
    interrupted_ = true;
    troubles_.emplace_back("interrupted");
  }
}

void Alternation::run_on_shared_processes(const std::vector<Bout*>& bouts, bool check,
                                          std::string_view stage) {
  Workers workers = start_workers(*bouts.front()->contest, bouts.front()->old_first);
  for (Bout* bout : bouts) {
    progress_.update(static_cast<double>(bouts_done_++) / static_cast<double>(bouts_planned_),
                     stage, case_of(*bout->contest).id);
    for (const std::size_t side : sides_in_order(bout->old_first)) {
      std::optional<Contender>& contender = bout->contest->at(side);
      std::optional<Worker>& worker = workers.at(side);
      if (!contender || !worker || contender->result.status != Status::passed) continue;
      bout->seconds.at(side) = time_once(*worker, *contender, check);
    }
    bout->done = true;
  }
  for (std::optional<Worker>& worker : workers) {
    if (!worker) continue;
    const std::string trouble = worker->finish();
    if (!trouble.empty())
      troubles_.push_back(fmt::format("{}: {}", worker->options().path, trouble));
  }
}

std::optional<double> Alternation::time_once(Worker& worker, Contender& contender,
                                             bool check) const {
  Result& result = contender.result;
  const Request request{result.spec, settings_.seed, check, settings_.sampling, ""};
  const Outcome outcome = worker.run(request);
  worker.pause();
  if (outcome.status == Status::passed && outcome.round) {
    return median(outcome.round->samples_s);
  }
  result.status = outcome.status;
  result.message = outcome.message;
  result.reproduce = reproduce_command(worker.options(), request);
  return std::nullopt;
}

}  // namespace gpukit
