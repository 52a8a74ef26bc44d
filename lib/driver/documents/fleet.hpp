// The judgement of many nodes' or devices' reports.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpukit/core/enum_names.hpp"
#include "gpukit/protocol/exit_code.hpp"

namespace gpukit {

inline constexpr int fleet_schema_version = 1;

/// What can be the matter with a member of a fleet, gravest first.
enum class Problem {
  wrong,
  missing,
  unreadable,
  stale,
  incomplete,
  unjudged,
  same_card,
  duplicate,
  slow,
  below_floor,
  unproven
};
constexpr auto enum_names(Problem) {
  return names("wrong", "missing", "unreadable", "stale", "incomplete", "unjudged", "same_card",
               "duplicate", "slow", "below_floor", "unproven");
}

struct Finding {
  Problem problem = Problem::wrong;
  std::string case_id;  ///< Empty where the finding is about a whole report.
  std::string message;
  std::string reproduce = {};
};

/// One node, rank or device: a report that was read, could not be read, or never came.
struct FleetMember {
  std::string name;  ///< `node17 rank 68 device 0`.
  std::string file;  ///< Empty for a missing member.
  std::string host;
  std::optional<int> rank;
  std::optional<int> device;
  int cases = 0;
  int unchecked_cases = 0;  ///< Those with no reference, of which only the time is judged.
  std::optional<double> relative_time;  ///< The median over its cases of its time over its peers'.
  std::vector<Finding> findings;        ///< Gravest first; only the first few of each problem.
  int findings_left_out = 0;
  bool judged = true;  ///< False if its times on some backend met neither peers nor a floor.

  [[nodiscard]] bool has(Problem problem) const {
    for (const Finding& finding : findings) {
      if (finding.problem == problem) return true;
    }
    return false;
  }
};

/// The members whose times can be held against each other.
struct HardwareGroup {
  std::string hardware;  ///< `openmp, 16 threads, AMD EPYC 7763`.
  int members = 0;
  int cases = 0;
  int judged_cases = 0;  ///< Those that two members or more timed alike.
  /// The slowdown that a member must pass to be named, in the median case.
  std::optional<double> detectable_change;
};

struct Fleet {
  ExitCode exit_code = ExitCode::ok;
  std::string summary;  ///< One sentence.
  std::vector<FleetMember> members;
  std::vector<HardwareGroup> groups;
  std::vector<Finding> findings;          ///< Those that belong to no one member.
  std::vector<std::string> notes;         ///< What could not be judged, and why.
  std::vector<std::string> caveats = {};  ///< What else sets apart the times that it lists.
};

}  // namespace gpukit
