// Judges each write that a follower compared with the record: is its difference a failure?
#include "driver/judge/writes.hpp"

#include <algorithm>

#include "driver/stats/constants.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

/// A View of one process.
using ViewId = std::pair<std::uint64_t, std::uint64_t>;
ViewId view_id_of(const LogEntry& entry) { return {entry.stream, entry.view}; }

bool is_write(const LogEntry& entry) { return entry.kind == LogEntry::Kind::write; }

std::uint64_t calls_of(const KernelCalls& calls, std::uint64_t kernel) {
  return calls.contains(kernel) ? calls.at(kernel) : 0;
}

/// What is known of one View before any of its writes is judged.
struct ViewFacts {
  std::uint64_t first_unsteady = nowhere;  ///< In the record.
  std::uint64_t last_recorded = nowhere;   ///< Of its writes by a kernel.
  std::uint64_t last_write = nowhere;      ///< Of all its writes.
  const LogEntry* last_seen = nullptr;
  bool is_swapped = false;               ///< It has stood for another View, or another for it.
  const LogEntry* last_match = nullptr;  ///< In the log.
  std::set<std::uint64_t> writers = {};  ///< The follower's kernels.
  double drift = 0;                      ///< The largest `excess` that was no failure.
  bool is_ignored = false;
};

class WriteJudge {
 public:
  WriteJudge(const std::vector<LogEntry>& record, const std::vector<LogEntry>& log,
             const WriteRules& rules)
      : record_(record), rules_(rules), is_matched_(record.size()), is_seen_(record.size()) {
    for (std::uint64_t index = 0; index < record.size(); ++index) {
      const LogEntry& entry = record[index];
      if (entry.kind == LogEntry::Kind::call && !entry.is_in_stretch) is_whole_ = false;
      if (!is_write(entry)) continue;
      ViewFacts& view = facts_of(entry);
      if (entry.is_unsteady) view.first_unsteady = std::min(view.first_unsteady, index);
      if (entry.moment == Moment::after) view.last_recorded = index;
      view.last_write = index;
    }
    for (const LogEntry& entry : log) {
      if (is_write(entry)) facts_of(entry).last_seen = &entry;
      if (!is_write(entry) || entry.counterpart == nowhere) continue;
      is_seen_[entry.counterpart] = true;
      if (!is_match(entry.likeness.agreement)) continue;
      is_matched_[entry.counterpart] = true;
      facts_of(entry).last_match = &entry;
      if (const LogEntry& other = record[entry.counterpart];
          other.view != entry.view && entry.moment == Moment::after) {
        facts_of(entry).is_swapped = facts_of(other).is_swapped = true;
      }
      if (entry.moment == Moment::after) facts_of(entry).writers.insert(entry.kernel);
    }
  }

  JudgedWrite judge_made(const LogEntry& entry) {
    JudgedWrite judged{&entry,
                       entry.counterpart == nowhere ? nullptr : &record_[entry.counterpart]};
    ViewFacts& view = facts_of(entry);
    const bool is_unsteady =
        judged.counterpart != nullptr && view.first_unsteady <= entry.counterpart;
    const Agreement agreement = entry.likeness.agreement;
    if (view.is_ignored) {
      judged.skipped = SkipReason::ignored;
    } else if (agreement == Agreement::exact || agreement == Agreement::rounding) {
      view.drift = std::max(view.drift, entry.likeness.excess);
    } else if (agreement == Agreement::addresses) {
      judged.skipped = SkipReason::addresses;
    } else if (agreement == Agreement::reordered) {
      judged.skipped = SkipReason::reordered;
      judged.is_lead = view.first_unsteady == nowhere;
      if (judged.is_lead && rules_.knows_steadiness) reordered_streams_.insert(entry.stream);
    } else if (agreement == Agreement::sensitive) {
      judged.skipped = SkipReason::sensitive;
      if (grown_ > 0 || entry.likeness.excess <= creeping_excess)
        grown_ = std::max(grown_, entry.likeness.excess);
    } else if (agreement == Agreement::unrecorded) {
      judged.skipped = SkipReason::over_the_limit;
    } else if (is_unsteady) {
      judged.skipped = SkipReason::unsteady;
    } else if (agreement == Agreement::poisoned) {
      judged.differs = true;
    } else if (judged.counterpart == nullptr) {
      judged.skipped = SkipReason::no_counterpart;
    } else {
      judge_mismatch(judged, view);
    }
    return judged;
  }

  /// A kernel that is called less often, and so leaves a View short of its last state, is a fault.
  std::optional<JudgedWrite> judge_recorded(std::uint64_t index) {
    const LogEntry& entry = record_[index];
    if (!is_write(entry) || is_seen_[index]) return std::nullopt;
    const ViewFacts& view = facts_of(entry);
    JudgedWrite judged{&entry, &entry, true};
    judged.differs = has_firm_ending(view) && index == view.last_recorded &&
                     view.writers.contains(entry.kernel) &&
                     calls_of(rules_.calls, entry.kernel) < entry.call &&
                     view.last_match->digest != entry.digest;
    if (!judged.differs) {
      judged.skipped = view.is_ignored ? SkipReason::ignored : SkipReason::no_counterpart;
      judged.is_last = is_lost_ending(index, view);
    }
    return judged;
  }

 private:
  ViewFacts& facts_of(const LogEntry& entry) {
    const auto [found, is_new] = views_.try_emplace(view_id_of(entry));
    if (is_new) {
      found->second.is_ignored = std::ranges::any_of(
          rules_.ignored_views, [&](const auto& glob) { return glob_matches(glob, entry.label); });
    }
    return found->second;
  }

  /// Whether both sides' last states of the View can be held against each other.
  [[nodiscard]] bool has_firm_ending(const ViewFacts& view) const {
    return is_whole_ && grown_ == 0 && !view.is_ignored && !view.is_swapped &&
           view.first_unsteady == nowhere && view.last_seen != nullptr;
  }

  [[nodiscard]] bool is_lost_ending(std::uint64_t index, const ViewFacts& view) const {
    const LogEntry& write = record_[index];
    return has_firm_ending(view) && index == view.last_write && !is_matched_[index] &&
           (write.moment == Moment::after || write.copy != 0) &&
           view.last_seen->digest != write.digest;
  }

  void judge_mismatch(JudgedWrite& judged, ViewFacts& view) {
    const LogEntry& entry = *judged.entry;
    if (!stands_for_counterpart(judged, view)) {
      judged.skipped = SkipReason::no_counterpart;
      judged.is_last = entry.is_unchanged && is_lost_ending(entry.counterpart, view);
    } else if (entry.likeness.may_be_relabelled && reordered_streams_.contains(entry.stream)) {
      // They may be indices into what was reordered.
      judged.skipped = SkipReason::reordered;
    } else if (entry.likeness.agreement == Agreement::reals_differ
                   ? entry.likeness.excess <= rounding_growth * std::max(view.drift, grown_)
                   : grown_ > creeping_excess) {
      // Rounding that is held outside the Views cannot be kept from growing.
      judged.skipped = SkipReason::sensitive;
      grown_ = std::max(grown_, entry.likeness.excess);
    } else {
      judged.differs = true;
    }
  }

  /// Whether the two writes are meant to hold the same.
  bool stands_for_counterpart(JudgedWrite& judged, const ViewFacts& view) const {
    const LogEntry& entry = *judged.entry;
    const LogEntry& recorded = *judged.counterpart;
    const bool is_by_kernel = entry.moment == Moment::after;
    // Only one side wrote here. That is to be expected once the work is divided in another way.
    if (entry.is_unexpected || entry.is_unchanged) {
      if (entry.is_unchanged && is_matched_[entry.counterpart]) return false;
      if (!is_by_kernel) return rules_.is_alike;
      judged.is_lead = entry.is_unexpected;
      const bool spoils_result = entry.is_unexpected && has_firm_ending(view) &&
                                 view.last_recorded != nowhere &&
                                 entry.counterpart == view.last_write && view.last_match < &entry;
      return spoils_result || rules_.has_same_kernels;
    }
    // It was a step on the way, as when a kernel is split.
    if (is_matched_[entry.counterpart]) return false;
    if (entry.kernel == recorded.kernel && entry.moment == recorded.moment) {
      return is_by_kernel || recorded.is_kept;
    }
    // Another kernel has taken the recorded one's place, and need not leave the same on the way.
    judged.is_lead = is_by_kernel;
    return is_by_kernel && is_whole_ && (view.last_match == nullptr || view.last_match < &entry);
  }

  const std::vector<LogEntry>& record_;
  const WriteRules& rules_;
  std::vector<bool> is_matched_;  ///< For each entry of the record, as is `is_seen_`.
  std::vector<bool> is_seen_;
  std::map<ViewId, ViewFacts> views_;
  std::set<std::uint64_t> reordered_streams_;
  double grown_ = 0;      ///< The largest `excess` of rounding that has outgrown the tolerance.
  bool is_whole_ = true;  ///< The record's stretch lasts to the program's end.
};

}  // namespace

std::vector<JudgedWrite> judge_writes(const std::vector<LogEntry>& record,
                                      const std::vector<LogEntry>& log, const WriteRules& rules) {
  WriteJudge judge(record, log, rules);
  std::vector<JudgedWrite> writes;
  for (const LogEntry& entry : log) {
    if (is_write(entry)) writes.push_back(judge.judge_made(entry));
  }
  for (std::uint64_t index = 0; index < record.size(); ++index) {
    if (const auto judged = judge.judge_recorded(index)) writes.push_back(*judged);
  }
  return writes;
}

std::optional<std::uint64_t> next_first_watched(const std::vector<LogEntry>& record,
                                                const std::vector<LogEntry>& log) {
  std::set<ViewId> unlike;  // Such as those that hold addresses.
  for (const LogEntry& entry : log) {
    if (!is_write(entry) || entry.counterpart == nowhere) continue;
    const LogEntry& recorded = record[entry.counterpart];
    const Agreement agreement = entry.likeness.agreement;
    if (agreement == Agreement::rounding || agreement == Agreement::sensitive) return std::nullopt;
    if (agreement != Agreement::unrecorded) {
      if (agreement != Agreement::exact) unlike.insert(view_id_of(entry));
      continue;
    }
    if (unlike.contains(view_id_of(entry))) continue;
    // The last call that began with all in agreement.
    const std::uint64_t ordinal = entry.is_unexpected ? entry.ordinal : recorded.ordinal;
    std::uint64_t start = 0;
    for (const LogEntry& call : record) {
      const bool is_earlier =
          call.ordinal < ordinal || (call.ordinal == ordinal && entry.moment != Moment::before);
      if (call.kind == LogEntry::Kind::call && call.stream == entry.stream && is_earlier) {
        start = call.ordinal;
      }
    }
    return start;
  }
  return std::nullopt;
}

}  // namespace gpukit
