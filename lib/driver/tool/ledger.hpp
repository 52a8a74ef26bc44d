// Adds up calls and time for each label, in this rank's table.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "driver/tool/label_table.hpp"

namespace gpukit {

/// Never 0. Long ids in stored reports end in it, so it must not change.
std::uint64_t hash_of_label(std::string_view label, Activity activity = Activity::kernel);

/// Adds to a counter that other threads and processes add to. Gives what it held.
inline std::uint64_t add_shared(std::uint64_t& shared, std::uint64_t amount) {
  return std::atomic_ref(shared).fetch_add(amount, std::memory_order_relaxed);
}

/// All of a file that the driver made, or null.
void* map_shared(const char* path, std::size_t bytes, std::size_t offset = 0);

class Ledger {
 public:
  /// Something that has begun. It has no slot if it is not to be counted.
  struct Span {
    LabelTable::Slot* slot = nullptr;
    std::uint64_t start_ns = 0;
  };

  /// Null unless the driver started this program.
  static Ledger* open();

  /// Null once the table is full.
  LabelTable::Slot* slot_of(std::string_view label, Activity activity);

  [[nodiscard]] bool is_counting() const { return !within_ || within_depth_ > 0; }
  [[nodiscard]] Span begin(LabelTable::Slot* slot) const;
  void end(Span span, std::uint64_t calls);

  void push_region(std::string_view name);
  void pop_region();
  void finalise();

  [[nodiscard]] LabelTable& table() const { return table_; }
  /// See `LogEntry::stream`.
  [[nodiscard]] std::uint64_t stream() const { return stream_; }

 private:
  explicit Ledger(LabelTable& table);
  void count_until(std::uint64_t time_ns);

  LabelTable& table_;
  std::uint64_t stream_;
  std::optional<std::string> within_;
  std::atomic<int> within_depth_ = 0;
  std::atomic<std::uint64_t> counted_until_ns_;
};

}  // namespace gpukit
