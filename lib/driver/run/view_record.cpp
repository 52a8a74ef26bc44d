// A record of one program's Views, and the runs that follow it.
#include "driver/run/view_record.hpp"

#include <algorithm>

#include "gpukit/io/text.hpp"
#include "gpukit/system/host.hpp"

namespace gpukit {
namespace {

constexpr std::int64_t most_value_bytes = std::int64_t{1} << 30;
constexpr std::uint32_t coarse_jitter_bit = 10;

/// By slot: its calls, and what came before them.
using Habits = std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>>;

Habits habits_of(const KokkosProgram& program, std::initializer_list<Activity> activities) {
  Habits habits;
  for (const RankTally& rank : program.survey()) {
    for (const auto& [id, slot] : rank.parts) {
      if (std::ranges::count(activities, slot.activity) == 0) continue;
      habits[slot.hash].first += slot.calls_anywhere;
      habits[slot.hash].second += slot.predecessors;
    }
  }
  return habits;
}

}  // namespace

bool has_rival_launchers(const KokkosProgram& program) {
  return std::ranges::any_of(program.survey(), &RankTally::has_rival_launchers);
}

KernelCalls kernel_calls_of(const KokkosProgram& program) {
  KernelCalls calls;
  for (const auto& [kernel, habit] : habits_of(program, {Activity::kernel}))
    calls[kernel] = habit.first;
  return calls;
}

ViewRecord::ViewRecord(const KokkosProgram& program, DataRules rules)
    : program_(program),
      rules_(std::move(rules)),
      value_bytes_(std::min(most_value_bytes, available_memory_bytes() / 4)) {}

void ViewRecord::record(std::uint64_t first_watched) {
  rules_.before_run("recording the Views");
  values_ = std::make_unique<ResultFile>(value_bytes_);
  Inspected run = program_.inspect({.errand = Errand::record,
                                    .watches_no_call = watches_no_call,
                                    .first_watched = first_watched,
                                    .value_bytes = value_bytes_},
                                   values_.get());
  if (run.failure) throw NoAnswer(*run.failure);
  entries_ = std::move(run.log);
  seconds_ = run.seconds;
  reruns_ = 0;
  if (!watches_no_call) return;
  std::map<std::pair<std::uint64_t, std::uint64_t>, int> namesakes;
  for (const LogEntry& entry : entries_) ++namesakes[{entry.stream, entry.label_hash}];
  for (LogEntry& entry : entries_)
    entry.is_unsteady = namesakes[{entry.stream, entry.label_hash}] > 1;
}

WriteRules ViewRecord::rules_for(const KokkosProgram& follower) const {
  const auto are_same = [&](std::initializer_list<Activity> activities) {
    return habits_of(program_, activities) == habits_of(follower, activities);
  };
  return {kernel_calls_of(follower), are_same({Activity::kernel}),
          are_same({Activity::kernel, Activity::copy, Activity::allocate}), knows_steadiness,
          rules_.ignored_views};
}

Following ViewRecord::follow(const KokkosProgram& program, Orders orders) {
  rules_.before_run("comparing the Views");
  Habits recorded = habits_of(program_, {Activity::kernel});
  Habits own = habits_of(program, {Activity::kernel});
  for (LogEntry& entry : entries_) entry.is_kept = recorded[entry.kernel] == own[entry.kernel];
  if (orders.errand != Errand::jitter) orders.errand = Errand::follow;
  orders.is_alike = rules_for(program).is_alike;
  orders.watches_no_call = watches_no_call;
  orders.tolerance = {leeway * orders.tolerance.f64, leeway * orders.tolerance.f32};
  orders.value_bytes = value_bytes_;
  if (rules_.tolerance) orders.tolerance = {*rules_.tolerance, *rules_.tolerance};
  orders.tolerance.f64 *= 1 << orders.jitter.bit;
  orders.tolerance.f32 *= 1 << orders.jitter.bit;
  // Poison or jitter may keep a solver from ever converging.
  const bool may_hang = &program == &program_;
  Inspected run = program.inspect(orders, values_.get(), entries_,
                                  may_hang ? std::optional(30 + 20 * seconds_) : std::nullopt);
  return {std::move(run), &program};
}

void ViewRecord::learn_steadiness() { learn_steadiness(follow(program_, {})); }

void ViewRecord::learn_steadiness(const Following& rerun) {
  if (rerun.run.failure) throw NoAnswer(*rerun.run.failure);
  std::vector<bool> is_seen(entries_.size());
  for (const LogEntry& entry : rerun.run.log) {
    if (entry.counterpart == nowhere) continue;
    is_seen[entry.counterpart] = true;
    const Agreement agreement = entry.likeness.agreement;
    if (agreement == Agreement::reordered || !is_match(agreement)) {
      entries_[entry.counterpart].is_unsteady = true;
    }
  }
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (entries_[i].kind == LogEntry::Kind::write && !is_seen[i]) entries_[i].is_unsteady = true;
  }
  ++reruns_;
  knows_steadiness = true;
}

void ViewRecord::learn_noise(bool is_coarse) {
  // Whoever asks for less than the default means it.
  if (rules_.tolerance.value_or(1) < RealTolerance().f64 || watches_no_call) return;
  for (const bool takes_round_values : {false, true}) {
    const Jitter jitter{is_coarse ? coarse_jitter_bit : 0, takes_round_values};
    // If jitter makes the program fail, what it showed until then still holds.
    const Following jittered = follow(program_, {.errand = Errand::jitter, .jitter = jitter});
    for (const LogEntry& entry : jittered.run.log) {
      if (entry.counterpart == nowhere) continue;
      LogEntry& recorded = entries_[entry.counterpart];
      recorded.is_adrift = recorded.is_adrift || entry.is_adrift;
      // Where the program is unsteady, other integers are not the jitter's doing.
      if (entry.likeness.has_integer_noise && !is_coarse && !takes_round_values &&
          !recorded.is_unsteady) {
        recorded.likeness.has_integer_noise = true;
      }
      if (entry.likeness.agreement == Agreement::reordered) continue;
      recorded.likeness.noise =
          std::max(recorded.likeness.noise, entry.likeness.noise / (1 << jitter.bit));
    }
  }
}

bool ViewRecord::is_write_used(const LogEntry& write) {
  const auto index = static_cast<std::uint64_t>(&write - entries_.data());
  return !is_clean(follow(program_, {.seeks_reads = true, .spoilt_write = index}));
}

Following ViewRecord::follow_with_imposed(const LogEntry& write, const KokkosProgram& program,
                                          const Orders& orders) {
  Orders imposing = orders;
  imposing.imposed_write = static_cast<std::uint64_t>(&write - entries_.data());
  return follow(program, imposing);
}

std::vector<JudgedWrite> ViewRecord::judge(const Following& following) const {
  return judge_writes(entries_, following.run.log, rules_for(*following.program));
}

bool ViewRecord::is_clean(const Following& following) const {
  return !following.run.failure && std::ranges::none_of(judge(following), &JudgedWrite::differs);
}

std::optional<std::string> ViewRecord::find_poisoner(const Following& poisoned) {
  std::map<std::uint64_t, std::string> by_hash;
  for (const LogEntry& entry : poisoned.run.log) {
    if (entry.kind == LogEntry::Kind::holds_poison) by_hash[entry.label_hash] = entry.label;
  }
  std::vector<std::pair<std::uint64_t, std::string>> views(by_hash.begin(), by_hash.end());
  while (views.size() > 1) {
    const auto middle = views.begin() + std::ssize(views) / 2;
    const Following half = follow(*poisoned.program, {.poisons = true,
                                                      .least_poisoned = views.front().first,
                                                      .most_poisoned = middle[-1].first});
    if (is_clean(half)) {
      views.erase(views.begin(), middle);
    } else {
      views.erase(middle, views.end());
    }
  }
  return views.empty() ? std::nullopt : std::optional(printable(views[0].second));
}

}  // namespace gpukit
