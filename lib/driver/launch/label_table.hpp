// The table of calls and times that the Kokkos Tools library fills in, and the driver reads.
//
// It lies in a file that every process of the program maps. So nothing is lost if one ends without
// finalising, several add up, and no number of labels makes it grow.
#pragma once

#include <cstdint>

namespace gpukit {

/// Gives the library the table's file.
inline constexpr const char* label_table_variable = "GPUKIT_LABEL_TABLE";

struct LabelTable {
  static constexpr std::uint64_t slot_count = 4096;
  static constexpr std::uint64_t most_labels = 2000;

  struct Slot {
    std::uint64_t hash;  ///< Of the whole label and its kind, or 0 while the slot is free.
    std::uint64_t calls;
    std::uint64_t nanoseconds;
    std::uint32_t is_region;
    std::uint32_t length;  ///< Of the whole label, whose start is in `text`.
    char text[224];
  };

  std::uint64_t initialised;  ///< Processes, as is `finalised`.
  std::uint64_t finalised;
  std::uint64_t labels;  ///< Past `most_labels`, the table is of no use.
  Slot slots[slot_count];
};

}  // namespace gpukit
