// Which runs it takes to say whether a Kokkos application's Views are right.
#include "driver/run/view_check.hpp"

#include <algorithm>
#include <deque>

#include "driver/run/data_findings.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// How often a record may be made again from a later call.
constexpr int most_moves = 8;
/// How many writes are tried, each in a run of its own.
constexpr int most_experiments = 8;
constexpr std::size_t most_findings = 10;

constexpr std::array<const char*, 2> two_sides = {"on the old side", "on the new side"};

/// Follows with `orders`, and moves the record on while all agrees up to a difference beyond it.
Following follow_to_difference(ViewRecord& record, const KokkosProgram& program,
                               const Orders& orders, const WriteTeller& teller,
                               DataVerdict& verdict) {
  std::uint64_t start = 1;
  for (int moves = 0;; ++moves) {
    Following following = record.follow(program, orders);
    const auto next = next_first_watched(record.entries(), following.run.log);
    if (moves == most_moves || next <= start || !record.is_clean(following)) return following;
    teller.count(record.judge(following), following, verdict, start = *next);
    record.record(start);
  }
}

/// The writes that differ in the first call that has any.
std::vector<DataFinding> first_findings(const std::vector<JudgedWrite>& writes, DataFault kind,
                                        std::array<const char*, 2> sides,
                                        const WriteTeller& teller) {
  const auto first = std::ranges::find_if(writes, &JudgedWrite::differs);
  std::vector<DataFinding> findings;
  for (auto write = first; write != writes.end() && findings.size() < most_findings; ++write) {
    const LogEntry& entry = *write->entry;
    if (write->differs && entry.ordinal == first->entry->ordinal &&
        entry.moment == first->entry->moment && entry.stream == first->entry->stream) {
      findings.push_back(teller.finding(kind, *write, sides));
    }
  }
  return findings;
}

bool has_device_calls(const KokkosProgram& program) {
  return std::ranges::any_of(program.survey(), &RankTally::has_device_calls);
}

class SideComparison {
 public:
  SideComparison(const KokkosProgram& old_side, const KokkosProgram& new_side,
                 const DataRules& rules)
      : old_(old_side), new_(new_side), rules_(rules), record_(old_side, rules) {}

  DataVerdict run() && {
    const char* side = "old";
    try {
      record_.watches_no_call = has_rival_launchers(old_) || has_rival_launchers(new_);
      record_.record();
      looks_.push_back(follow_to_difference(record_, new_, orders_, teller_, verdict_));
      if (!record_.is_clean(looks_[0])) record_.learn_steadiness();
      if (!record_.is_clean(looks_[0])) look_again_with_excuses();
      const std::set<Suspect> proven = vote();
      side = "new";
      conclude(proven);
    } catch (const NoAnswer& failure) {
      verdict_.failures.push_back(std::string("the ") + side +
                                  " side, while its Views were watched, " + failure.what());
    }
    return std::move(verdict_);
  }

 private:
  /// A View of one process or, if the old side is unsteady in it later on, one write to it.
  using Suspect = std::tuple<std::uint64_t, std::uint64_t, const LogEntry*>;

  /// What the old side does too, under jitter or with poison, is not held against the new one.
  void look_again_with_excuses() {
    record_.learn_noise(false);
    orders_.poisons = record_.is_clean(record_.follow(old_, orders_));
    const std::vector<JudgedWrite> writes = record_.judge(looks_[0]);
    const auto first = std::ranges::find_if(writes, &JudgedWrite::differs);
    const LogEntry* recorded = first == writes.end() ? nullptr : first->counterpart;
    const bool may_be_noise = recorded != nullptr && (recorded->likeness.noise > 0 ||
                                                      recorded->likeness.has_integer_noise);
    if (orders_.poisons && !may_be_noise) return;
    looks_[0] = record_.follow(new_, orders_);
  }

  [[nodiscard]] std::map<const JudgedWrite*, Suspect> suspects_in(
      const std::vector<JudgedWrite>& writes) const {
    std::set<std::uint64_t> unsteady;
    for (const LogEntry& entry : record_.entries()) {
      if (entry.is_unsteady) unsteady.insert(entry.view);
    }
    std::map<const JudgedWrite*, Suspect> suspects;
    for (const JudgedWrite& write : writes) {
      if (!write.differs) continue;
      const LogEntry& entry = *write.entry;
      suspects[&write] = {entry.stream, entry.view,
                          unsteady.contains(entry.view) ? write.counterpart : nullptr};
    }
    return suspects;
  }

  /// Runs both sides again until some suspect is proven, or none can be.
  std::set<Suspect> vote() {
    while (true) {
      std::map<Suspect, std::set<const Following*>> seen_in;
      for (const Following& look : looks_) {
        const std::vector<JudgedWrite> writes = record_.judge(look);
        for (const auto& [write, suspect] : suspects_in(writes)) seen_in[suspect].insert(&look);
      }
      std::set<Suspect> proven;
      for (const auto& [suspect, looks] : seen_in) {
        if (looks.size() >= differing_runs) proven.insert(suspect);
      }
      if (seen_in.empty()) return {};
      if (record_.reruns() < std::max(steady_runs, looks_.size() + 2)) {
        record_.learn_steadiness();
      } else if (proven.empty() && looks_.size() < most_differing_tries) {
        looks_.push_back(record_.follow(new_, orders_));
      } else {
        return proven;
      }
    }
  }

  void conclude(const std::set<Suspect>& proven) {
    for (const Following& look : looks_) {
      std::vector<JudgedWrite> writes = record_.judge(look);
      for (const auto& [write, suspect] : suspects_in(writes)) {
        if (!proven.contains(suspect)) {
          if (proven.empty() && std::get<2>(suspect) == nullptr && verdict_.failures.empty()) {
            verdict_.failures.push_back(
                "the new side differs now and then, too seldom to tell whether the old one does. " +
                teller_.finding(DataFault::differs, *write, two_sides).message);
          }
          writes[write - writes.data()] = {write->entry, nullptr, false, SkipReason::unsteady};
        }
      }
      const auto first = std::ranges::find_if(writes, &JudgedWrite::differs);
      const bool differs = first != writes.end();
      if (!proven.empty() && !differs) continue;
      teller_.count(writes, look, verdict_, differs ? first->entry->ordinal + 1 : nowhere);
      if (differs || look.run.failure) return explain(look, writes);
      return find_lost_result(writes);
    }
  }

  void explain(const Following& look, const std::vector<JudgedWrite>& writes) {
    // A race may spare one run.
    const auto is_clean_with_zeros = [&] { return record_.is_clean(record_.follow(new_, {})); };
    if (orders_.poisons && is_clean_with_zeros() && is_clean_with_zeros() &&
        !record_.is_clean(record_.follow(new_, orders_))) {
      verdict_.findings = {teller_.unwritten_read(record_, look)};
      return;
    }
    std::vector<DataFinding> findings =
        first_findings(writes, DataFault::differs, two_sides, teller_);
    const auto first = std::ranges::find_if(writes, &JudgedWrite::differs);
    if (look.run.failure && (first == writes.end() || first->is_missing)) {
      throw NoAnswer(*look.run.failure);
    }
    if (const JudgedWrite* cause = find_cause(writes)) {
      findings.insert(findings.begin(), teller_.finding(DataFault::differs, *cause, two_sides));
    }
    const bool may_have_grown = (has_device_calls(new_) || record_.watches_no_call) &&
                                !rules_.tolerance &&
                                first->entry->likeness.agreement == Agreement::reals_differ;
    if (!may_have_grown) {
      verdict_.findings = std::move(findings);
      return;
    }
    verdict_.failures.push_back(
        "a View differs, perhaps by rounding that grew where it cannot be watched; give "
        "--tolerance to have it judged. " +
        findings[0].message);
  }

  /// A reordering or a new kernel is no failure by itself. It is the cause of the first difference
  /// if that goes once the new side gets the old side's values there.
  const JudgedWrite* find_cause(const std::vector<JudgedWrite>& writes) {
    const auto first = std::ranges::find_if(writes, &JudgedWrite::differs);
    std::map<std::pair<std::uint64_t, std::uint64_t>, const JudgedWrite*> leads;  // By View.
    for (auto write = writes.begin(); write != first; ++write) {
      const std::pair view(write->entry->stream, write->entry->view);
      if (write->is_lead) leads.emplace(view, &*write);
      if (!write->skipped) leads.erase(view);
    }
    int tries = 0;
    for (const auto* lead : sorted_by(leads, [](const auto& each) { return each.second; })) {
      if (++tries > most_experiments) break;
      const Following mended =
          record_.follow_with_imposed(*lead->second->counterpart, new_, orders_);
      const auto agrees_there = [&](const JudgedWrite& write) {
        return write.counterpart == first->counterpart && !write.differs && !write.skipped;
      };
      if (std::ranges::any_of(record_.judge(mended), agrees_there)) return lead->second;
    }
    return nullptr;
  }

  /// A View's last write may vanish as kernels are fused. But if no kernel used it, it was a
  /// result.
  void find_lost_result(const std::vector<JudgedWrite>& writes) {
    int tries = 0;
    for (const JudgedWrite& write : writes) {
      if (!write.is_last || ++tries > most_experiments || record_.is_write_used(*write.counterpart))
        continue;
      verdict_.findings = {teller_.finding(DataFault::differs, write, two_sides)};
      return;
    }
  }

  const KokkosProgram& old_;
  const KokkosProgram& new_;
  const DataRules& rules_;
  ViewRecord record_;
  WriteTeller teller_{{&old_, &new_}};
  Orders orders_{.poisons = true};
  std::deque<Following> looks_;  ///< The new side's runs.
  DataVerdict verdict_;
};

/// The first run again that differs, or else the last.
Following repeat_until_different(ViewRecord& record, const KokkosProgram& program,
                                 Following rerun) {
  for (std::size_t runs = 1; runs < differing_runs && record.is_clean(rerun); ++runs) {
    rerun = record.follow(program, {});
  }
  if (rerun.run.failure) throw NoAnswer(*rerun.run.failure);
  return rerun;
}

}  // namespace

DataVerdict compare_views(const KokkosProgram& old_side, const KokkosProgram& new_side,
                          const DataRules& rules) {
  return SideComparison(old_side, new_side, rules).run();
}

DataVerdict validate_views(const KokkosProgram& program, const DataRules& rules) {
  ViewRecord record(program, rules);
  const WriteTeller teller({&program});
  DataVerdict verdict;
  try {
    record.watches_no_call = has_rival_launchers(program);
    record.leeway = repeat_leeway;
    record.record();
    record.knows_steadiness = true;
    Following rerun = repeat_until_different(
        record, program, follow_to_difference(record, program, {}, teller, verdict));
    if (!record.is_clean(rerun)) {
      record.learn_noise(true);
      const std::vector<JudgedWrite> writes = record.judge(rerun);
      const JudgedWrite& first = *std::ranges::find_if(writes, &JudgedWrite::differs);
      // Far beyond the noise, another run could only miss a race that this one has shown.
      if (first.counterpart != nullptr &&
          first.entry->likeness.noise <= noise_margin * first.counterpart->likeness.noise) {
        rerun = repeat_until_different(record, program, record.follow(program, {}));
      }
    }
    const std::vector<JudgedWrite> writes = record.judge(rerun);
    teller.count(writes, rerun, verdict);
    verdict.findings =
        first_findings(writes, DataFault::unrepeatable, {"in one run", "in another"}, teller);
    if (!verdict.findings.empty()) return verdict;

    const Orders with_poison{.poisons = true, .seeks_reads = true};
    Following poisoned = record.follow(program, with_poison);
    // Watching pages can upset a kernel that makes system calls.
    if (poisoned.run.failure) poisoned = record.follow(program, {.poisons = true});
    if (record.is_clean(poisoned)) return verdict;
    if (record.is_clean(record.follow(program, with_poison))) {
      verdict.findings = first_findings(record.judge(poisoned), DataFault::unrepeatable,
                                        {"in one run", "in another"}, teller);
      if (verdict.findings.empty()) throw NoAnswer(*poisoned.run.failure);
    } else {
      verdict.findings = {teller.unwritten_read(record, poisoned)};
    }
  } catch (const NoAnswer& failure) {
    verdict.failures.push_back(std::string("the program, while its Views were watched, ") +
                               failure.what());
  }
  return verdict;
}

}  // namespace gpukit
