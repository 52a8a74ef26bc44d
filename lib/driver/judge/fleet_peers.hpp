// Holds the members of one kind of hardware against each other.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "driver/documents/fleet.hpp"
#include "driver/documents/report.hpp"
#include "driver/judge/time_figures.hpp"

namespace gpukit {

/// What is kept of one member's timing of one case.
struct PeerTime {
  std::size_t member = 0;
  TimeFigure median = {};
  TimeFigure mean = {};
  double standard_error = 0;  ///< Of the median.
  std::size_t rounds = 0;
  bool is_duplicate = false;  ///< It is from a member's second report.
};

/// What holding one member against its peers has shown.
struct MemberEvidence {
  std::vector<double> log_ratios;  ///< Its time over the peers' median, in each judged case.
  std::vector<Finding> findings;   ///< The worst of each problem first.
  /// Its hardware, by backends with no judged case.
  std::map<std::string, std::string> uncompared;
};

/// What was done with a case. Times compare only where this is equal.
struct Treatment {
  bool is_timed = false;
  Status status = Status::passed;
  int revision = 0;
  std::string inputs;

  auto operator<=>(const Treatment&) const = default;
};

class PeerGroup {
 public:
  /// Add all the results of one member before any of the next.
  void add(std::size_t member, bool is_duplicate, const Result& result, Treatment treatment);

  /// Names the members that lack a case, or treated it otherwise than the rest. In a `mixed` fleet,
  /// a minority may have cases of its own, and two members a revision or inputs of their own.
  /// `evidence` is indexed as in `add`.
  void find_odd_members(bool mixed, std::vector<MemberEvidence>& evidence) const;

  /// A member is slow if even its better rounds are over `threshold` behind the median, and noise
  /// alone would put any member that far behind with a probability of at most `alarm_rate`. One
  /// that is far from the median, either way, never passes.
  HardwareGroup judge(const std::string& hardware, double threshold, double alarm_rate,
                      std::vector<MemberEvidence>& evidence) const;

 private:
  std::string backend_;
  std::vector<std::size_t> members_;
  int distinct_members_ = 0;
  std::map<std::string, std::map<Treatment, std::vector<PeerTime>>> cases_;
};

}  // namespace gpukit
