// Learns which pages a kernel reads and writes, by protecting them and catching the faults.
//
// It needs x86-64, where a fault says whether it was a write. Elsewhere nothing is watched.
#pragma once

#include <atomic>
#include <csignal>
#include <vector>

#include "driver/tool/contents.hpp"

namespace gpukit {

inline constexpr std::size_t page_bytes = 4096;
inline constexpr std::uint8_t page_read = 1;
inline constexpr std::uint8_t page_written = 2;

/// Its ends share their pages with other data, and cannot be protected.
ByteSpan whole_pages_of(ByteSpan bytes);

struct WatchedRange {
  /// A page on which every access is caught, to see how much of it is used.
  struct Sample {
    std::size_t page = 0;
    std::array<std::uint64_t, 2> lines = {};  ///< A bit for each 64 bytes: read, and written.
    std::uint32_t accesses = 0;
  };

  ByteSpan bytes;
  std::vector<std::uint8_t> pages;  ///< `page_read` and `page_written`.
  std::array<Sample, 3> samples = {};
  std::uint32_t touched = 0;  ///< Pages, so far.
};

/// Only one may be started at a time. The program's own handlers get every signal that is not ours.
class PageWatch {
 public:
  /// Each range is whole pages.
  void start(const std::vector<ByteSpan>& ranges, bool takes_samples = false);

  /// In order of address.
  const std::vector<WatchedRange>& stop();

  /// False if some access may have gone unseen.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// That touched a page.
  [[nodiscard]] std::size_t threads() const;

 private:
  static void on_signal(int signal, siginfo_t* info, void* context);
  bool take_fault(std::byte* address, void* context);
  bool take_step(void* context);
  WatchedRange::Sample* sample_for(WatchedRange& range, std::size_t page, bool is_first) const;
  std::atomic<long>& place_of_thread();

  std::vector<WatchedRange> ranges_;
  bool takes_samples_ = false;
  std::atomic<bool> is_whole_ = false;
  struct sigaction programs_fault_handler_ {};
  struct sigaction programs_trap_handler_ {};

  static constexpr std::size_t most_threads = 1024;
  std::array<std::atomic<long>, most_threads> thread_ids_ = {};
  /// For each of those, the sampled pages that are open for one instruction.
  std::array<std::array<std::byte*, 8>, most_threads> open_pages_ = {};
};

}  // namespace gpukit
