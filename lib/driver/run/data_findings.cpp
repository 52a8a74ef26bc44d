// Puts judged writes into words and counts, for a report or a comparison.
#include "driver/run/data_findings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::size_t most_listed_views = 100;

std::optional<double> if_finite(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string label_in_id(const std::string& id) { return id.substr(id.find('/') + 1); }

void count_skipped(DataCoverage& coverage, SkipReason reason, const LogEntry& entry, int writes) {
  auto found = std::ranges::find(coverage.not_compared, reason, &SkippedWrites::reason);
  SkippedWrites& skipped =
      found != coverage.not_compared.end() ? *found : coverage.not_compared.emplace_back();
  skipped.reason = reason;
  skipped.writes += writes;
  if (skipped.views.size() < most_listed_views) add_once(skipped.views, printable(entry.label));
}

}  // namespace

WriteTeller::WriteTeller(const std::vector<const KokkosProgram*>& programs) {
  for (const KokkosProgram* program : programs) {
    for (const RankTally& rank : program->survey()) {
      for (const CountedPart& part : rank.parts) ids_[part.slot.hash] = part.id;
    }
  }
}

const std::string& WriteTeller::id_of(std::uint64_t slot) const {
  static const std::string unknown = total_case;
  return ids_.contains(slot) ? ids_.at(slot) : unknown;
}

DataFinding WriteTeller::place_of(DataFault kind, const LogEntry& entry) const {
  DataFinding finding{kind, label_in_id(id_of(entry.kernel)), static_cast<std::int64_t>(entry.call),
                      printable(entry.label)};
  finding.case_id = id_of(entry.kernel);
  const std::string call =
      fmt::format("call {} of {}", entry.call, in_quotes(readable_label(finding.kernel)));
  finding.message = "In " + call;
  if (entry.moment != Moment::after) {
    finding.kernel = finding.case_id = ids_.contains(entry.copy) ? id_of(entry.copy) : host_case;
    finding.message = entry.copy != 0 ? "In a copy" : "On the host";
    if (entry.call == 0 && entry.moment == Moment::freed) finding.message = "At its end";
    if (entry.call > 0)
      finding.message += (entry.moment == Moment::before ? " before " : " after ") + call;
  }
  if (entry.stream >> 32 != 0) finding.message += fmt::format(", on rank {}", entry.stream >> 32);
  return finding;
}

DataFinding WriteTeller::finding(DataFault kind, const JudgedWrite& write,
                                 std::array<const char*, 2> sides) const {
  DataFinding finding = place_of(kind, *write.entry);
  const std::string view = in_quotes(finding.view);
  if (write.is_missing) {
    finding.message += fmt::format(", the View {} got its last values {}. It does not get them {}.",
                                   view, sides[0], sides[1]);
    return finding;
  }
  const auto [index, recorded, seen, error] = write.entry->likeness.first;
  if (index != nowhere) finding.index = static_cast<std::int64_t>(index);
  if (write.entry->likeness.agreement == Agreement::poisoned) {
    const std::string where =
        finding.index ? fmt::format(" at or soon after element {}", index) : "";
    finding.message +=
        write.counterpart != nullptr
            ? fmt::format(", the View {} is given unwritten bytes{}.", view, where)
            : fmt::format(", the View {} is read{} before it is written.", view, where);
    return finding;
  }
  finding.old_value = if_finite(recorded);
  finding.new_value = if_finite(seen);
  finding.relative_error = if_finite(error);
  finding.message += fmt::format(", element {} of the View {} is {} {} and {} {}", index, view,
                                 recorded, sides[0], seen, sides[1]);
  if (finding.relative_error) finding.message += fmt::format(" (relative error {:.2g})", error);
  finding.message += write.entry->likeness.agreement == Agreement::reordered
                         ? ". The View holds the same values in another order."
                         : ".";
  return finding;
}

DataFinding WriteTeller::unwritten_read(ViewRecord& record, const Following& poisoned) const {
  const std::vector<JudgedWrite> writes = record.judge(poisoned);
  const auto first = std::ranges::find_if(
      writes, [](const JudgedWrite& write) { return write.differs && !write.is_missing; });
  DataFinding found;
  if (first != writes.end()) {
    found = finding(DataFault::uninitialised, *first,
                    {"if new Views hold zeros", "if they hold other bytes"});
    // The read itself was seen.
    if (first->counterpart == nullptr) return found;
  } else {
    LogEntry last;
    for (const LogEntry& entry : poisoned.run.log) {
      if (entry.kind == LogEntry::Kind::call) last = entry;
    }
    last.moment = last.call > 0 ? Moment::after : Moment::before;
    found = place_of(DataFault::uninitialised, last);
    found.message +=
        " or soon after, if new Views hold other bytes than zeros, the program " +
        (poisoned.run.failure ? std::string(poisoned.run.failure->what()) : "ends early.");
  }
  if (const std::optional<std::string> view = record.find_poisoner(poisoned)) {
    if (*view != found.view) found.index.reset();
    found.view = *view;
    found.message = fmt::format("The View {} is read before it is written. {}", in_quotes(*view),
                                found.message);
  }
  return found;
}

void WriteTeller::count(const std::vector<JudgedWrite>& writes, const Following& following,
                        DataVerdict& verdict, std::uint64_t until) const {
  DataCoverage& coverage = verdict.coverage;
  coverage.calls = 0;
  for (const auto& [kernel, calls] : kernel_calls_of(*following.program)) {
    coverage.calls += static_cast<std::int64_t>(calls);
  }
  for (const LogEntry& entry : following.run.log) {
    if (entry.kind == LogEntry::Kind::call && entry.ordinal < until) ++coverage.watched_calls;
    if (entry.kind == LogEntry::Kind::off_host) {
      count_skipped(coverage, SkipReason::device_memory, entry, 0);
    }
  }
  for (const JudgedWrite& write : writes) {
    if (write.entry->ordinal >= until) continue;
    const bool agrees = !write.skipped && !write.differs;
    if (write.skipped) count_skipped(coverage, *write.skipped, *write.entry, 1);
    coverage.agreeing_writes += agrees ? 1 : 0;
    if (write.entry->moment != Moment::after) continue;
    (agrees ? verdict.checked : verdict.in_doubt).insert(id_of(write.entry->kernel));
  }
}

}  // namespace gpukit
