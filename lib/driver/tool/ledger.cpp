// Adds up calls and time for each label, in this rank's table.
#include "driver/tool/ledger.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace gpukit {
namespace {

struct OpenRegion {
  Ledger::Span span;
  bool is_within;
};

constexpr unsigned deepest_region = 256;
thread_local OpenRegion open_regions[deepest_region];
thread_local unsigned region_depth = 0;

std::uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

/// An MPI's own launcher may run inside a batch system's, so it comes first.
std::uint64_t rank_of_process() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", "PALS_RANKID",
                           "FLUX_TASK_RANK", "SLURM_PROCID"}) {
    if (const char* rank = std::getenv(name)) return std::strtoul(rank, nullptr, 10) % (1U << 31);
  }
  return 0;
}

/// Whether the word was free, or holds `value` already.
bool claim(std::uint64_t& word, std::uint64_t value, bool& is_new) {
  std::uint64_t held = std::atomic_ref(word).load(std::memory_order_relaxed);
  is_new = held == 0 && std::atomic_ref(word).compare_exchange_strong(held, value);
  return is_new || held == value;
}

}  // namespace

/// A word at a time, since an unlabelled kernel goes by its type's name, of hundreds of bytes.
std::uint64_t hash_of_label(std::string_view label, Activity activity) {
  const auto mixed = [](std::uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    return value ^ (value >> 32);
  };
  const auto kind = static_cast<std::uint64_t>(activity);
  std::uint64_t hash = mixed(2 * label.size() + 1 + kind % 2 + (kind / 2 << 40));
  for (std::size_t done = 0; done < label.size(); done += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, label.data() + done, std::min(label.size() - done, sizeof word));
    hash = mixed(mixed(hash ^ word));
  }
  return hash == 0 ? 1 : hash;
}

void* map_shared(const char* path, std::size_t bytes, std::size_t offset) {
  const int file = path == nullptr ? -1 : ::open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  const std::size_t lead = offset % getpagesize();
  void* mapped = mmap(nullptr, lead + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                      static_cast<off_t>(offset - lead));
  close(file);
  return mapped == MAP_FAILED ? nullptr : static_cast<char*>(mapped) + lead;
}

Ledger* Ledger::open() {
  const std::uint64_t owner = rank_of_process() + 1;
  for (std::size_t i = 0; i < LabelTable::most_tables; ++i) {
    auto* table = static_cast<LabelTable*>(
        map_shared(std::getenv(label_table_variable), sizeof(LabelTable), i * sizeof(LabelTable)));
    if (table == nullptr) break;
    if (bool is_new = false; claim(table->owner, owner, is_new)) return new Ledger(*table);
  }
  return nullptr;
}

Ledger::Ledger(LabelTable& table)
    : table_(table),
      stream_((table.owner - 1) << 32 | add_shared(table.initialised, 1)),
      counted_until_ns_(now_ns()) {
  if (const char* name = std::getenv(within_variable)) within_ = name;
}

LabelTable::Slot* Ledger::slot_of(std::string_view label, Activity activity) {
  if (std::atomic_ref(table_.labels).load() > LabelTable::most_labels) return nullptr;
  const std::uint64_t hash = hash_of_label(label, activity);
  for (std::uint64_t step = 0; step < LabelTable::slot_count; ++step) {
    LabelTable::Slot& slot = table_.slots[(hash + step) % LabelTable::slot_count];
    bool is_new = false;
    if (!claim(slot.hash, hash, is_new)) continue;
    if (is_new) {
      slot.order = add_shared(table_.labels, 1);
      slot.activity = activity;
      slot.length = static_cast<std::uint32_t>(label.size());
      label.copy(slot.text, sizeof slot.text);
    }
    return &slot;
  }
  return nullptr;
}

Ledger::Span Ledger::begin(LabelTable::Slot* slot) const {
  if (slot != nullptr) add_shared(slot->calls_anywhere, 1);
  return is_counting() ? Span{slot, now_ns()} : Span{};
}

void Ledger::end(Span span, std::uint64_t calls) {
  if (span.slot == nullptr) return;
  const std::uint64_t time_ns = now_ns();
  add_shared(span.slot->calls, calls);
  add_shared(span.slot->nanoseconds, time_ns - span.start_ns);
  // The program may never finalise.
  count_until(time_ns);
}

void Ledger::count_until(std::uint64_t time_ns) {
  // Threads may come out of order. The sum of the differences is right even so.
  if (is_counting()) add_shared(table_.counted_ns, time_ns - counted_until_ns_.exchange(time_ns));
}

void Ledger::push_region(std::string_view name) {
  if (region_depth++ >= deepest_region) return;
  const bool is_within = name == within_;
  if (is_within && within_depth_++ == 0) counted_until_ns_ = now_ns();
  open_regions[region_depth - 1] = {begin(slot_of(name, Activity::region)), is_within};
}

void Ledger::pop_region() {
  if (region_depth == 0 || --region_depth >= deepest_region) return;
  const auto [span, is_within] = open_regions[region_depth];
  // A region inside itself, as in a recursion, is part of the outer one's time already.
  const auto is_same = [slot = span.slot](const OpenRegion& outer) {
    return outer.span.slot == slot;
  };
  if (std::none_of(open_regions, open_regions + region_depth, is_same)) {
    end(span, 1);
  } else if (span.slot != nullptr) {
    add_shared(span.slot->calls, 1);
  }
  if (is_within) --within_depth_;
}

void Ledger::finalise() {
  count_until(now_ns());
  add_shared(table_.finalised, 1);
}

}  // namespace gpukit
