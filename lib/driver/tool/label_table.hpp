// The tables of calls and times that the Kokkos Tools library fills in, and the driver reads.
//
// They lie in a file that every process of the program maps. So nothing is lost if one ends without
// finalising, and no number of labels makes them grow.
#pragma once

#include <cstdint>

namespace gpukit {

/// Gives the library the tables' file.
inline constexpr const char* label_table_variable = "GPUKIT_LABEL_TABLE";
/// Names the region of `--within`.
inline constexpr const char* within_variable = "GPUKIT_WITHIN";

/// What a slot counts. All but regions exclude each other.
enum class Activity : std::uint32_t { kernel, region, copy, allocate, fence };

/// What a kernel's calls read and wrote in Views, in bytes.
struct PageTraffic {
  std::uint64_t read;
  std::uint64_t written;
  std::uint64_t updated;      ///< Both read and written, and counted in each.
  std::uint64_t doubt;        ///< How far the sum of `read` and `written` may be out.
  std::uint64_t working_set;  ///< Of the largest call.
  std::uint64_t threads;      ///< The most that were seen at work in one call.
};

/// One rank's. Its processes add up.
struct LabelTable {
  static constexpr std::uint64_t slot_count = 4096;
  static constexpr std::uint64_t most_labels = 2000;
  static constexpr std::uint64_t most_tables = 1024;

  struct Slot {
    std::uint64_t hash;  ///< Of the whole label and its activity, or 0 while the slot is free.
    std::uint64_t calls;
    std::uint64_t nanoseconds;
    Activity activity;
    std::uint32_t length;  ///< Of the whole label, whose start is in `text`.
    char text[224];
    std::uint64_t order;           ///< How many labels came before it.
    std::uint64_t calls_anywhere;  ///< Also outside the region of `--within`.
    std::uint64_t predecessors;  ///< Over a kernel's calls, the sum of the hashes of those before.
    PageTraffic traffic;
  };

  std::uint64_t owner;        ///< The rank plus 1. The tables in use come first.
  std::uint64_t initialised;  ///< Processes, as is `finalised`.
  std::uint64_t finalised;
  std::uint64_t labels;        ///< Past `most_labels`, the table is of no use.
  std::uint64_t counted_ns;    ///< Kokkos's lifetime, or the time in the region of `--within`.
  std::uint64_t device_calls;  ///< Kernels that did not run on the host.
  std::uint64_t launchers;     ///< Threads that have launched a kernel.
  Slot slots[slot_count];
};

}  // namespace gpukit
