// Holds the members of one kind of hardware against each other.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "driver/documents/fleet.hpp"
#include "driver/documents/report.hpp"

namespace gpukit {

/// With fewer members than this, nobody can say which one is the odd one out.
inline constexpr std::size_t least_peers = 3;

/// What is kept of one member's timing of one case. Times are logarithms.
struct PeerTime {
  std::size_t member = 0;
  double time = 0;
  double least_time = 0;  ///< The low end of what its own rounds allow.
  double standard_error = 0;
  int rounds = 1;
};

/// What holding one member against its peers has shown.
struct MemberEvidence {
  std::vector<double> log_ratios;  ///< Its time over the peers' median, in each judged case.
  std::vector<Finding> findings;   ///< The worst of each problem first.
  std::map<std::string, std::string>
      uncompared;  ///< Its hardware, by backends with no judged case.
};

class PeerGroup {
 public:
  /// Add all the results of one member before any of the next.
  void add(std::size_t member, const Result& result);

  /// Adds to the evidence on each member, which is indexed as in `add`. A member is slow if even
  /// its better rounds are over `threshold` behind the median, and noise alone would put any
  /// member that far behind with a probability of at most `false_alarm_rate`.
  HardwareGroup judge(const std::string& hardware, double threshold, double false_alarm_rate,
                      std::vector<MemberEvidence>& evidence) const;

 private:
  /// What was done with a case. Times compare only where this is equal.
  struct Treatment {
    Status status = Status::passed;
    std::optional<int> timed_revision;

    auto operator<=>(const Treatment&) const = default;
  };
  using CaseRecord = std::map<Treatment, std::vector<PeerTime>>;

  void find_odd_members(std::vector<MemberEvidence>& evidence) const;

  std::string backend_;
  std::vector<std::size_t> members_;
  std::map<std::string, CaseRecord> cases_;
};

}  // namespace gpukit
