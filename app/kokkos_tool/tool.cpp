// The Kokkos Tools library behind `--program kokkos`: adds up calls and time for each label.
//
// It needs only the C library, since the program may bring any C++ runtime. It does not turn off
// Kokkos's fences around its callbacks, without which a GPU kernel's time would be its launch's.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "driver/launch/label_table.hpp"

namespace {

using gpukit::LabelTable;
using std::uint64_t;

/// Kokkos carries one number from a kernel's start to its end. It holds the slot and the time.
using Ticket = uint64_t;
constexpr Ticket no_ticket = ~Ticket{0};
constexpr uint64_t slot_count = LabelTable::slot_count;

constexpr unsigned deepest_region = 256;

LabelTable* table = nullptr;
thread_local Ticket open_regions[deepest_region];
thread_local unsigned region_depth = 0;

void add(uint64_t& shared, uint64_t amount) {
  __atomic_fetch_add(&shared, amount, __ATOMIC_RELAXED);
}

uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

/// A word at a time, since an unlabelled kernel goes by its type's name, of hundreds of bytes.
uint64_t hash_of(const char* label, std::size_t length, bool is_region) {
  const auto mixed = [](uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    return value ^ (value >> 32);
  };
  uint64_t hash = mixed(2 * length + (is_region ? 2 : 1));
  for (std::size_t done = 0; done < length; done += sizeof hash) {
    uint64_t word = 0;
    std::memcpy(&word, label + done, length - done < sizeof word ? length - done : sizeof word);
    hash = mixed(mixed(hash ^ word));
  }
  return hash == 0 ? 1 : hash;
}

Ticket begin(const char* label, bool is_region) {
  if (table == nullptr) return no_ticket;
  if (__atomic_load_n(&table->labels, __ATOMIC_RELAXED) > LabelTable::most_labels) return no_ticket;
  const std::size_t length = std::strlen(label);
  const uint64_t hash = hash_of(label, length, is_region);
  for (uint64_t step = 0; step < slot_count; ++step) {
    const uint64_t index = (hash + step) % slot_count;
    LabelTable::Slot& slot = table->slots[index];
    uint64_t held = __atomic_load_n(&slot.hash, __ATOMIC_RELAXED);
    if (held == 0 && __atomic_compare_exchange_n(&slot.hash, &held, hash, false, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED)) {
      add(table->labels, 1);
      slot.is_region = is_region ? 1 : 0;
      slot.length = static_cast<std::uint32_t>(length);
      std::memcpy(slot.text, label, length < sizeof slot.text ? length : sizeof slot.text);
      held = hash;
    }
    if (held == hash) return now_ns() * slot_count + index;
  }
  return no_ticket;
}

void end(Ticket ticket, bool is_timed = true) {
  if (ticket == no_ticket || table == nullptr) return;
  const uint64_t index = ticket % slot_count;
  // Both times have lost their top bits, which leaves a difference of up to 52 days exact.
  const uint64_t elapsed_ns = (now_ns() * slot_count + index - ticket) / slot_count;
  add(table->slots[index].calls, 1);
  if (is_timed) add(table->slots[index].nanoseconds, elapsed_ns);
}

}  // namespace

extern "C" {

void kokkosp_init_library(int /*load_order*/, uint64_t /*version*/, std::uint32_t /*device_count*/,
                          void* /*devices*/) {
  const char* path = std::getenv(gpukit::label_table_variable);
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  void* mapped = mmap(nullptr, sizeof(LabelTable), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (mapped == MAP_FAILED) return;
  table = static_cast<LabelTable*>(mapped);
  add(table->initialised, 1);
}

void kokkosp_finalize_library() {
  if (table != nullptr) add(table->finalised, 1);
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t /*device*/, Ticket* ticket) {
  *ticket = begin(label, false);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t /*device*/, Ticket* ticket) {
  *ticket = begin(label, false);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t /*device*/, Ticket* ticket) {
  *ticket = begin(label, false);
}
void kokkosp_end_parallel_for(Ticket ticket) { end(ticket); }
void kokkosp_end_parallel_reduce(Ticket ticket) { end(ticket); }
void kokkosp_end_parallel_scan(Ticket ticket) { end(ticket); }

void kokkosp_push_profile_region(const char* name) {
  if (region_depth < deepest_region) open_regions[region_depth] = begin(name, true);
  ++region_depth;
}

void kokkosp_pop_profile_region() {
  if (region_depth == 0 || --region_depth >= deepest_region) return;
  const Ticket ticket = open_regions[region_depth];
  // A region inside itself, as in a recursion, is part of the outer one's time already.
  bool is_outermost = true;
  for (unsigned outer = 0; outer < region_depth; ++outer) {
    if (open_regions[outer] % slot_count == ticket % slot_count) is_outermost = false;
  }
  end(ticket, is_outermost);
}

}  // extern "C"
