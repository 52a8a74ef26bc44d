// Decides whether a comparison passes, so that nothing is green for want of evidence.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "gpukit/documents/comparison.hpp"
#include "gpukit/documents/report.hpp"

namespace gpukit {

struct GatePolicy {
  bool allow_missing = false;
  bool fail_inconclusive = false;  ///< Fail where a slowdown past the threshold is not ruled out.
};

/// Whether the times of two results may be compared. An absent result is null.
bool are_comparable(const Result* old_result, const Result* new_result);

/// Collects the cases of one comparison, and gives its verdict and exit code.
class Gate {
 public:
  explicit Gate(GatePolicy policy) : policy_(policy) {}

  /// Call it once for each case. If the results are comparable, their warnings are kept. If not,
  /// the case is entered as `failed`, `missing` or `new`, or dropped if neither side supports it.
  bool admit(const Result* old_result, const Result* new_result);

  /// Enters a case that was timed. One with no interval had too few rounds for any slowdown to
  /// show, and fails the gate.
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
  void enter(ComparedCase entry, ExitCode code);
  bool enter_failure(const Result* old_result, const Result* new_result);
  [[nodiscard]] std::string summary() const;

  GatePolicy policy_;
  std::vector<ComparedCase> cases_;
  std::vector<std::string> incomplete_reasons_;
  std::map<std::pair<std::string, std::string>, WarningTally> warnings_;  ///< By code and side.
  std::set<std::string> unchecked_;                                       ///< On the new side.
  ExitCode exit_code_ = ExitCode::ok;
  int judged_ = 0;
  int unjudged_ = 0;
};

}  // namespace gpukit
