// The Views that a program has at present, as far as the host may touch them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/tool/contents.hpp"
#include "driver/tool/inspection.hpp"

namespace gpukit {

struct LiveView {
  std::string label;
  std::uint64_t label_hash = 0;
  std::uint64_t key = 0;  ///< See `LogEntry::view`.
  std::byte* allocation = nullptr;
  ByteSpan data;  ///< Starts at `allocation` until it `is_placed`.
  bool is_placed = false;
  std::uint64_t copy = 0;                    ///< See `LogEntry::copy`.
  std::optional<ContentDigest> digest = {};  ///< When it was last seen.
};

/// Kokkos reports an allocation's start and a View's size. A header lies between the two unless the
/// memory space was called directly, and that shows only later. So one run learns the headers, and
/// the next ones can fill a new View to its end without writing past it.
class LiveViews {
 public:
  explicit LiveViews(const Orders& orders);

  /// Fills it with zeros or poison, if the errand needs that.
  void add(std::string_view label, void* allocation, std::size_t bytes);

  /// Null if it is none of these.
  LiveView* find(const void* allocation);
  void remove(const LiveView& view);

  void note_copy(const void* destination, std::uint64_t slot);

  /// In order of allocation.
  std::vector<LiveView*> all();

 private:
  void place(LiveView& view);
  std::uint64_t* header_slot(const LiveView& view);

  const Orders& orders_;
  std::uint64_t* headers_;
  std::map<const void*, std::uint64_t> serials_;  ///< By allocation.
  std::map<std::uint64_t, LiveView> views_;       ///< By serial number.
  std::set<std::uint64_t> keys_;
  std::uint64_t next_serial_ = 0;
};

}  // namespace gpukit
