// Judges each write that a follower compared with the record: is its difference a failure?
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/documents/data_check.hpp"
#include "driver/tool/inspection.hpp"

namespace gpukit {

/// By the hash of a kernel's slot: its calls in a whole run.
using KernelCalls = std::map<std::uint64_t, std::uint64_t>;

struct WriteRules {
  KernelCalls calls;             ///< The follower's.
  bool has_same_kernels = true;  ///< As often, and in the same order.
  bool is_alike = true;          ///< See `Orders`.
  /// The record's program has been run again, so that its own reorderings are known.
  bool knows_steadiness = false;
  std::vector<std::string> ignored_views = {};  ///< Globs over labels.
};

struct JudgedWrite {
  const LogEntry* entry;                  ///< The follower's, or else the record's.
  const LogEntry* counterpart = nullptr;  ///< In the record.
  bool is_missing = false;                ///< Only the record has it.
  std::optional<SkipReason> skipped = {};
  bool differs = false;
  /// It is skipped, but would explain a later write that differs.
  bool is_lead = false;
  /// It is skipped, but is the View's last in the record. If nothing uses it, it is a lost result.
  bool is_last = false;
};

/// The follower's writes in its own order, and then those of the record that it never made.
std::vector<JudgedWrite> judge_writes(const std::vector<LogEntry>& record,
                                      const std::vector<LogEntry>& log, const WriteRules& rules);

/// Where the next record should start, to find a difference that this one has only a digest of.
/// Nothing if rounding has differed before it, and so may have grown.
std::optional<std::uint64_t> next_first_watched(const std::vector<LogEntry>& record,
                                                const std::vector<LogEntry>& log);

}  // namespace gpukit
