// Finds the recorded writes that a follower's write may stand for.
//
// The follower may have renamed, fused or split its kernels, or swap two Views where the record
// copies one. So a write is paired by its kernel call where it can be, and else by its contents.
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "driver/tool/inspector.hpp"

namespace gpukit {

class RecordIndex {
 public:
  /// Takes the entries of this `stream`.
  RecordIndex(std::span<const LogEntry> entries, std::uint64_t stream);

  const LogEntry& operator[](std::uint64_t index) const { return entries_[index]; }

  /// Null if the record did not watch it.
  [[nodiscard]] const LogEntry* call(const KernelCall& call) const;

  /// Whether its stretch starts with the first call.
  [[nodiscard]] bool starts_at_once() const { return first_ordinal_ <= 1; }

  /// What the record has for this View at this very moment, unless that is paired already.
  [[nodiscard]] std::uint64_t own_write(const LiveView& view, const KernelCall& call,
                                        Moment moment) const;

  /// What the View held when it was last paired, or `nowhere`.
  [[nodiscard]] std::uint64_t current_write(const LiveView& view) const;

  /// This call's writes to other Views of its size, and then the View's own next writes.
  /// Where the programs are alike, only Views of the same label can stand for each other.
  [[nodiscard]] std::vector<std::uint64_t> other_writes(const LiveView& view,
                                                        const KernelCall& call, Moment moment,
                                                        bool is_alike) const;

  [[nodiscard]] bool knows(const LiveView& view) const { return tracks_.contains(view.key); }

  /// Later searches for its View start after this write.
  void pair(std::uint64_t index);
  /// They start at it.
  void reach(std::uint64_t index);

 private:
  using Place = std::tuple<std::uint64_t, std::uint64_t, Moment>;

  struct ViewTrack {
    std::vector<std::uint64_t> writes;
    std::uint64_t next = 0;  ///< Searches start at this entry.
    std::uint64_t current = nowhere;
  };

  std::span<const LogEntry> entries_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> calls_;
  std::map<Place, std::vector<std::uint64_t>> writes_at_;
  std::map<std::uint64_t, ViewTrack> tracks_;  ///< By key.
  std::vector<bool> is_paired_;
  std::uint64_t first_ordinal_ = 0;
};

}  // namespace gpukit
