// The judgement of one build or report against another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/documents/data_check.hpp"
#include "gpukit/core/enum_names.hpp"
#include "gpukit/protocol/exit_code.hpp"
#include "gpukit/protocol/message.hpp"

namespace gpukit {

/// The smallest change in time that matters, where the user names none.
inline constexpr double default_threshold = 0.05;

inline constexpr int comparison_schema_version = 1;

enum class Verdict { slower, faster, same, inconclusive, missing, added, failed, fixed };
constexpr auto enum_names(Verdict) {
  return names("slower", "faster", "same", "inconclusive", "missing", "new", "failed", "fixed");
}

struct ComparedCase {
  std::string id;
  Verdict verdict = Verdict::inconclusive;
  bool fails_gate = false;
  bool unchecked = false;  ///< The new side was timed, but has no reference to be checked against.
  std::optional<double> ratio;  ///< New time over old.
  std::optional<double> ci_low;
  std::optional<double> ci_high;
  std::optional<double> best_ratio;  ///< That of the best times; only `compare` gives it.
  std::optional<double> mean_ratio;  ///< That of the means, which a slowdown now and then moves.
  std::optional<double> old_median_s;
  std::optional<double> new_median_s;
  double threshold = default_threshold;
  std::optional<double> detectable_change;  ///< The smallest slowdown that could have been seen.
  int rounds = 0;
  std::string message;
  std::string reproduce;                  ///< A shell command that runs a failed case alone.
  std::string profile = {};               ///< One that profiles a `slower` case on the new side.
  std::optional<Status> old_status = {};  ///< Absent on a side that lacks the case.
  std::optional<Status> new_status = {};
  Counters old_counters = {};
  Counters new_counters = {};
  /// Where the cases are parts of one run of a program: how much longer this one makes it.
  std::optional<double> time_lost_s = {};
  std::optional<double> share =
      {};                  ///< Of the new side's run, or of the old one's if it is missing.
  bool is_trifle = false;  ///< On each side that has it.
  std::optional<int> slowest_rank = {};  ///< On the new side, as is `imbalance`.
  std::optional<double> imbalance = {};
  std::optional<std::int64_t> old_peak_bytes = {};
  std::optional<std::int64_t> new_peak_bytes = {};
};

struct EnvironmentDifference {
  std::string field;
  std::string old_value;
  std::string new_value;
};

struct Comparison {
  Verdict verdict = Verdict::inconclusive;
  ExitCode exit_code = ExitCode::ok;
  bool complete = true;
  std::string summary;   ///< One sentence: why the gate passed or failed.
  std::string method;    ///< `ab` or `compare`.
  std::string evidence;  ///< How strong the evidence is, in a sentence.
  std::string old_label;
  std::string new_label;
  std::vector<EnvironmentDifference> environment;
  std::vector<ComparedCase> cases;
  std::vector<Warning> warnings = {};
  std::vector<DataFinding> data_findings = {};
  std::optional<DataCoverage> data = {};
};

}  // namespace gpukit
