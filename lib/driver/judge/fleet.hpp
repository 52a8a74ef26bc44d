// Names the wrong, slow and missing among many nodes' or devices' reports.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/documents/fleet.hpp"
#include "driver/judge/expectations.hpp"
#include "driver/judge/fleet_peers.hpp"
#include "driver/judge/kokkos_versions.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/glob.hpp"

namespace gpukit {

struct FleetRules {
  std::optional<int> expected_count;  ///< By default, as many as the launcher started.
  double threshold = 0.10;            ///< Healthy nodes differ by a few percent.
  std::vector<Floor> floors;
  double max_age_s = default_max_age_s;  ///< How much older than the newest a report may be.
  bool mixed = false;  ///< Whether members with one CPU may differ in what they ran.
  bool allow_unchecked = false;
};

/// What these alone make of a job.
ExitCode exit_code_of(const std::vector<Finding>& findings);

/// Takes reports one at a time, and keeps only a few numbers of each case.
class FleetSurvey {
 public:
  explicit FleetSurvey(FleetRules rules);

  void add(const std::string& file, const Report& report);
  void add_unreadable(const std::string& file, const std::string& cause);

  [[nodiscard]] Fleet conclude() const;

  /// For each case with a bandwidth, what a member would have that was the threshold behind the
  /// slowest.
  [[nodiscard]] std::vector<Floor> floors_reached() const { return reached_.floors(); }

 private:
  /// What is kept of a report beside its times.
  struct Traits {
    std::string warnings;  ///< Their codes.
    std::string cpu;
    std::optional<double> date;
    std::set<std::string> gpus;  ///< The hardware of its GPU backends that ran a case.
    std::map<std::string, std::string> backends;  ///< The hardware of those that ran a case.
    std::set<std::string> floored;                ///< The backends on which a floor held some case.
  };

  void check_identity(FleetMember& member, const Context& context);
  void check_card(FleetMember& member, const std::string& uuid);
  void check_floors(FleetMember& member, const Report& report);
  void judge_speeds(Fleet& fleet) const;
  void find_absent_backends(Fleet& fleet) const;
  void find_stale(Fleet& fleet) const;
  void find_missing(Fleet& fleet) const;

  FleetRules rules_;
  GlobSet floor_globs_;
  std::vector<FleetMember> members_;
  std::map<std::size_t, Traits> traits_;           ///< By member, for each report that was read.
  std::map<std::string, PeerGroup> groups_;        ///< By their hardware.
  std::map<std::string, std::string> file_of_;     ///< By the identity of each distinct member.
  std::map<std::string, std::size_t> card_users_;  ///< The first member, by host and card.
  ReachedFloors reached_;
  KokkosVersions versions_;
  std::set<int> ranks_;
  bool all_ranked_ = true;
  int world_size_ = 0;
  std::map<std::string, std::size_t> unmatched_floors_;  ///< In how many reports, by complaint.
};

}  // namespace gpukit
