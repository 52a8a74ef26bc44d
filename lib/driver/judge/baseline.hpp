// Chooses what `compare` holds a new run against: one report, and earlier runs like it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/judge/archive.hpp"

namespace gpukit {

struct Baseline {
  std::string file;
  Report report;
  /// By id: the best times of the other runs in which the case was at this level, oldest first.
  std::map<std::string, std::vector<double>> earlier = {};
  std::vector<Warning> warnings = {};
  std::set<std::string> of_other_hardware =
      {};  ///< The new cases for which a stand-in had no time.
};

/// The newest time of one of the new report's cases on its own hardware.
struct LikeResult {
  double moment = 0;
  std::string file;
  Result result;
};

class BaselineChooser {
 public:
  /// The new report must outlive this.
  BaselineChooser(std::string old_file, Report old_report, const Report& new_report);

  void offer(const std::string& file, Report report);

  /// The old report or, if that is from other hardware than the new one, its cases as the newest
  /// runs that are not have timed them.
  Baseline choose() &&;

 private:
  [[nodiscard]] std::string why_unlike(const Report& report) const;
  [[nodiscard]] bool is_after_new(double moment) const;
  void offer_stand_in(const std::string& file, Report report);
  void fill_stand_in();
  void add_earlier_times(const Archive& archive, Baseline& baseline);

  Baseline old_;
  const Report& new_;
  std::optional<std::uint64_t> old_fingerprint_;
  std::optional<std::uint64_t> new_fingerprint_;
  std::uint64_t old_times_;
  std::uint64_t new_times_;
  Archive like_old_;
  Archive like_only_new_;
  std::optional<Baseline> stand_in_;
  std::map<std::string, LikeResult> like_results_;            ///< By id.
  std::map<std::string, std::vector<std::string>> left_out_;  ///< Files, by reason.
};

}  // namespace gpukit
