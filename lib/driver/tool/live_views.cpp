// The Views that a program has at present, as far as the host may touch them.
#include "driver/tool/live_views.hpp"

#include "driver/tool/ledger.hpp"
#include "driver/tool/mappings.hpp"

namespace gpukit {
namespace {

/// A slot of the headers' file is a hash of label and size. Its low bits say how many bytes beyond
/// that size every such allocation had.
constexpr std::uint64_t room_mask = 0x1ff;
constexpr std::size_t longest_probe = 64;

std::uint64_t hash_of_shape(const LiveView& view) {
  return scrambled(view.label_hash + view.data.size());
}

}  // namespace

LiveViews::LiveViews(const Orders& orders)
    : orders_(orders),
      headers_(static_cast<std::uint64_t*>(
          map_shared(orders.headers, Orders::header_slots * sizeof(std::uint64_t)))) {}

std::uint64_t* LiveViews::header_slot(const LiveView& view) {
  const std::uint64_t hash = hash_of_shape(view);
  for (std::size_t step = 0; step < longest_probe && headers_ != nullptr; ++step) {
    std::uint64_t& slot = headers_[(hash + step) % Orders::header_slots];
    if (slot == 0 || (slot | room_mask) == (hash | room_mask)) return &slot;
  }
  return nullptr;
}

void LiveViews::add(std::string_view label, void* allocation, std::size_t bytes) {
  auto* start = static_cast<std::byte*>(allocation);
  LiveView view{std::string(label), hash_of_label(label), 0, start, {start, bytes}};
  for (view.key = hash_of_shape(view); !keys_.insert(view.key).second;) ++view.key;

  if (orders_.errand != Errand::survey && orders_.errand != Errand::count_bytes) {
    const std::uint64_t* slot = header_slot(view);
    const bool poisons = orders_.poisons && view.label_hash >= orders_.least_poisoned &&
                         view.label_hash <= orders_.most_poisoned;
    std::memset(start, poisons ? poison_byte : 0, bytes + (slot ? *slot & room_mask : 0));
  }
  serials_[allocation] = next_serial_;
  views_.emplace(next_serial_++, std::move(view));
}

/// A header starts with the address of its record. That holds a table of virtual functions, the
/// header's address, and the size of the whole allocation.
void LiveViews::place(LiveView& view) {
  if (std::exchange(view.is_placed, true)) return;
  const auto start = reinterpret_cast<std::uint64_t>(view.allocation);
  const std::uint64_t record = peek_word(start).value_or(0);
  const bool has_header = peek_word(record + 8) == start;
  const std::uint64_t room = has_header ? peek_word(record + 16).value_or(0) - view.data.size() : 0;
  const bool is_known = room == 128 || room == 256;

  if (std::uint64_t* slot = header_slot(view); slot && orders_.errand == Errand::survey) {
    const std::uint64_t least = std::min(is_known ? room : 0, *slot ? *slot & room_mask : room);
    *slot = (hash_of_shape(view) & ~room_mask) | least;
  }
  // An empty View is reported with the size of its header.
  if (has_header)
    view.data = is_known ? ByteSpan(view.allocation + room, view.data.size()) : ByteSpan();
}

LiveView* LiveViews::find(const void* allocation) {
  const auto serial = serials_.find(allocation);
  if (serial == serials_.end()) return nullptr;
  LiveView& view = views_.at(serial->second);
  place(view);
  return &view;
}

void LiveViews::remove(const LiveView& view) {
  keys_.erase(view.key);
  views_.erase(serials_.extract(view.allocation).mapped());
}

void LiveViews::note_copy(const void* destination, std::uint64_t slot) {
  auto above = serials_.upper_bound(destination);
  if (above == serials_.begin()) return;
  LiveView& view = *find((--above)->first);
  if (destination < view.data.data() + view.data.size()) view.copy = slot;
}

std::vector<LiveView*> LiveViews::all() {
  std::vector<LiveView*> views;
  for (auto& [serial, view] : views_) {
    place(view);
    if (!view.data.empty()) views.push_back(&view);
  }
  return views;
}

}  // namespace gpukit
