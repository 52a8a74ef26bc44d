// Finds the recorded writes that a follower's write may stand for.
#include "driver/tool/record_index.hpp"

namespace gpukit {

RecordIndex::RecordIndex(std::span<const LogEntry> entries, std::uint64_t stream)
    : entries_(entries), is_paired_(entries.size()) {
  for (std::uint64_t index = 0; index < entries.size(); ++index) {
    const LogEntry& entry = entries[index];
    if (entry.stream != stream) continue;
    if (entry.kind == LogEntry::Kind::call) {
      if (calls_.empty()) first_ordinal_ = entry.ordinal;
      calls_[{entry.kernel, entry.call}] = index;
    } else if (entry.kind == LogEntry::Kind::write) {
      writes_at_[{entry.kernel, entry.call, entry.moment}].push_back(index);
      tracks_[entry.view].writes.push_back(index);
    }
  }
}

const LogEntry* RecordIndex::call(const KernelCall& call) const {
  const auto found = calls_.find({call.kernel, call.number});
  return found == calls_.end() ? nullptr : &entries_[found->second];
}

std::uint64_t RecordIndex::own_write(const LiveView& view, const KernelCall& call,
                                     Moment moment) const {
  const auto found = writes_at_.find({call.kernel, call.number, moment});
  if (found == writes_at_.end()) return nowhere;
  for (const std::uint64_t index : found->second) {
    if (entries_[index].view == view.key && !is_paired_[index]) return index;
  }
  return nowhere;
}

std::uint64_t RecordIndex::current_write(const LiveView& view) const {
  return knows(view) ? tracks_.at(view.key).current : nowhere;
}

std::vector<std::uint64_t> RecordIndex::other_writes(const LiveView& view, const KernelCall& call,
                                                     Moment moment, bool is_alike) const {
  constexpr std::size_t most_skipped = 8;
  const bool is_kept = this->call(call) != nullptr && this->call(call)->is_kept;
  std::vector<std::uint64_t> writes;
  if (const auto found = writes_at_.find({call.kernel, call.number, moment});
      found != writes_at_.end()) {
    for (const std::uint64_t index : found->second) {
      const LogEntry& write = entries_[index];
      if (write.view != view.key && write.bytes == view.data.size() &&
          (!is_alike || !knows(view) || write.label_hash == view.label_hash))
        writes.push_back(index);
    }
  }
  if (is_alike || !knows(view)) return writes;
  const ViewTrack& track = tracks_.at(view.key);
  auto next = std::ranges::lower_bound(track.writes, track.next);
  for (std::size_t skipped = 0; next != track.writes.end() && skipped < most_skipped;
       ++next, ++skipped) {
    const LogEntry& write = entries_[*next];
    // A kernel that is still there will make its own writes.
    const bool is_own = write.kernel == call.kernel && write.call == call.number;
    if (is_kept && write.is_kept && write.moment == Moment::after && !is_own) break;
    // New Views all look the same, so before a kernel its own come first.
    writes.insert(moment == Moment::after ? writes.end() : writes.begin() + skipped, *next);
  }
  return writes;
}

void RecordIndex::pair(std::uint64_t index) {
  is_paired_[index] = true;
  ViewTrack& track = tracks_.at(entries_[index].view);
  track.current = index;
  track.next = std::max(track.next, index + 1);
}

void RecordIndex::reach(std::uint64_t index) {
  ViewTrack& track = tracks_.at(entries_[index].view);
  track.current = index;
  track.next = std::max(track.next, index);
}

}  // namespace gpukit
