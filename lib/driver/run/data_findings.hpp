// Puts judged writes into words and counts, for a report or a comparison.
#pragma once

#include "driver/run/view_record.hpp"

namespace gpukit {

class WriteTeller {
 public:
  /// Their surveys give the names of kernels and copies.
  explicit WriteTeller(const std::vector<const KokkosProgram*>& programs);

  [[nodiscard]] const std::string& id_of(std::uint64_t slot) const;

  /// Its message says where, and both values. `sides` name the record's run and the follower's.
  [[nodiscard]] DataFinding finding(DataFault kind, const JudgedWrite& write,
                                    std::array<const char*, 2> sides) const;

  /// For a run with poison that failed, or had a write that differs.
  [[nodiscard]] DataFinding unwritten_read(ViewRecord& record, const Following& poisoned) const;

  /// Adds what a run compared before the call `until`. Writes that differ count for nothing.
  void count(const std::vector<JudgedWrite>& writes, const Following& following,
             DataVerdict& verdict, std::uint64_t until = nowhere) const;

 private:
  [[nodiscard]] DataFinding place_of(DataFault kind, const LogEntry& entry) const;

  std::map<std::uint64_t, std::string> ids_;
};

}  // namespace gpukit
