// Decides whether a comparison passes, so that nothing is green for want of evidence.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/documents/comparison.hpp"
#include "driver/documents/report.hpp"
#include "driver/judge/data_verdict.hpp"
#include "driver/judge/findings.hpp"

namespace gpukit {

struct GatePolicy {
  Excuses excuses = {};
  bool fail_inconclusive = false;  ///< Fail where a slowdown past the threshold is not ruled out.
  bool only_new_failures = false;  ///< A case that fails on the old side does not fail the gate.
  std::optional<double> memory_threshold = {};  ///< How far a program's peak memory may grow.
};

/// Whether the times of two results may be compared. An absent result is null.
bool are_comparable(const Result* old_result, const Result* new_result);

/// What `git bisect run` takes for a commit to skip.
inline constexpr ExitCode bisect_cannot_tell{125};

/// `regression` if the new side is slower or newly wrong, and `ok` only if that is ruled out.
ExitCode bisect_exit_code(const Comparison& comparison);

/// Collects the cases of one comparison, and gives its verdict and exit code.
class Gate {
 public:
  explicit Gate(GatePolicy policy) : policy_(policy) {}

  /// Call it once for each case. If the results are comparable, their warnings are kept. If not,
  /// the case is entered as `failed`, `fixed`, `missing` or `new`, or dropped if neither side
  /// supports it.
  bool admit(const Result* old_result, const Result* new_result);

  /// Call it before any case is admitted. Its findings fail their cases.
  void take_data(DataVerdict data);

  /// A kernel or region that is gone may be `missing` and pass, since their sum is judged.
  void allow_new_division() { allows_new_division_ = true; }

  /// For the cases that are still to come.
  void stop_excusing_old_failures() { policy_.only_new_failures = false; }

  /// Enters a case that was timed. One with no interval had too few rounds for any slowdown to
  /// show, and fails the gate. So does one that is far slower, although that is not proven.
  void add(ComparedCase judged);

  void add_missing(std::string id, std::string reason);

  /// Fails the gate because a run did not finish, whatever its cases say. A reason counts once.
  void mark_incomplete(std::string reason);

  /// The cases in order of id, with the verdict, exit code, summary and warnings.
  Comparison conclude() &&;

 private:
  /// The warnings of one code on one side.
  struct WarningTally {
    std::string first_id;
    std::string first_message;
    int cases = 0;
  };

  void count_warning(const std::string& code, const std::string& side, const Result& result,
                     const std::string& message);
  void enter(ComparedCase entry, Grade grade);
  void judge_memory(ComparedCase& entry);
  bool enter_failure(const Result* old_result, const Result* new_result);
  Grade excuse_old_failure(ComparedCase& entry, const Result& old_result, const Result* new_result);
  void enter_uncompared(const Result* old_result, const Result& new_result);
  [[nodiscard]] std::string summary() const;

  GatePolicy policy_;
  std::vector<ComparedCase> cases_;
  std::vector<std::string> incomplete_reasons_;
  std::map<std::pair<std::string, std::string>, WarningTally> warnings_;  ///< By code and side.
  std::set<std::string> unchecked_;                                       ///< On the new side.
  std::map<std::string, ComparedCase> admitted_;  ///< With what the results alone tell.
  std::optional<DataVerdict> data_;
  bool allows_new_division_ = false;
  bool has_judged_memory_ = false;
  std::set<std::string> dropped_checks_;
  Findings findings_;
  int unjudged_ = 0;
  int old_failures_ = 0;  ///< That the policy let pass.
};

}  // namespace gpukit
