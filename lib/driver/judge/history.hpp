// The judgement of `history`: the changes in a series of runs, and whether they fail the job.
#pragma once

#include "driver/documents/history.hpp"
#include "driver/judge/findings.hpp"
#include "driver/judge/thresholds.hpp"
#include "driver/judge/tracks.hpp"

namespace gpukit {

struct HistoryRules {
  Thresholds thresholds = {};
  int recent = 10;  ///< A slowdown that at most this many jobs have shown fails the job.
  RunOrder order = RunOrder::commit;
  std::vector<std::string> accepted = {};  ///< Commits, or files of runs.
  Excuses excuses = {};

  [[nodiscard]] bool accepts(const std::string& commit, const std::string& file) const;
};

/// Whether a user's word means this commit: its whole name, or the start of its hash.
bool names_commit(const std::string& word, const std::string& commit);

/// What came of reading the files.
struct Reading {
  std::vector<Warning> warnings;
  std::vector<std::string> left_out;  ///< Files that could not be read, or were copies.
};

History judge_history(const Archive& archive, const HistoryRules& rules, Reading reading = {});

}  // namespace gpukit
