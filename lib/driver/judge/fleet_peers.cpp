// Holds the members of one kind of hardware against each other.
#include "driver/judge/fleet_peers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <tuple>

#include "driver/stats/statistics.hpp"
#include "driver/stats/timing.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// For normal noise: the standard deviation over the median absolute deviation, and the standard
/// error of a median over that of a mean.
constexpr double deviation_per_mad = 1.4826;
constexpr double median_error_per_mean_error = 1.2533;

/// Timings have heavier tails than the normal, however many of them there are.
constexpr double most_peer_degrees_of_freedom = 30;

/// From this many cases up, a member is also judged on all of them together.
constexpr std::size_t least_cases_for_overall = 5;

bool is_failed_status(Status status) {
  return !is_measured(status) && status != Status::unsupported;
}

PeerTime peer_time(std::size_t member, const Timing& timing) {
  const double time = log_time(timing.median_s);
  std::vector<double> logs = logarithms(round_medians(timing.rounds));
  if (logs.size() < 2) return {member, time, time};
  std::ranges::sort(logs);
  const auto interval = median_interval_of_sorted(logs, 0.025);
  const double low = interval ? interval->low : logs.front();
  return {member, time, time - (median(logs) - low),
          median_error_per_mean_error * trimmed_mean(logs, 0).standard_error,
          static_cast<int>(logs.size())};
}

double median_of(const auto& items, const auto& figure) { return median(mapped(items, figure)); }

/// Where a healthy member's time lies, by estimates that a slow minority cannot move.
struct Norm {
  double time = 0;
  double spread = 0;
  double degrees_of_freedom = -1;

  explicit Norm(const std::vector<PeerTime>& times) : time(median_of(times, &PeerTime::time)) {
    const auto deviation = [this](const PeerTime& peer) { return std::abs(peer.time - time); };
    spread = std::max(deviation_per_mad * median_of(times, deviation),
                      median_of(times, &PeerTime::standard_error));
    for (const PeerTime& peer : times) degrees_of_freedom += peer.rounds;
    degrees_of_freedom = std::min(degrees_of_freedom, most_peer_degrees_of_freedom);
  }

  /// How far behind a member must be to be named.
  [[nodiscard]] double margin(double threshold, double tail) const {
    return std::max(std::log1p(threshold), spread * student_quantile(degrees_of_freedom, tail));
  }
};

struct CaseTimes {
  std::string case_id;  ///< Empty for all cases together.
  const std::vector<PeerTime>* times;
  Norm norm;
  std::string preamble = {};
};

/// Each member's median case: in how far it is behind, and in how far its better rounds are. Their
/// errors average out as a case's rounds do; what the cases share shows between the members.
std::vector<PeerTime> overall_times(const std::vector<CaseTimes>& compared) {
  std::map<std::size_t, std::vector<PeerTime>> behind;
  for (const CaseTimes& one : compared) {
    for (const PeerTime& peer : *one.times) {
      behind[peer.member].push_back({peer.member, peer.time - one.norm.time,
                                     peer.least_time - one.norm.time, one.norm.spread,
                                     peer.rounds});
    }
  }
  std::vector<PeerTime> overall;
  for (const auto& [member, cases] : behind) {
    if (cases.size() < least_cases_for_overall) continue;
    const double error = median_error_per_mean_error * median_of(cases, &PeerTime::standard_error) /
                         std::sqrt(static_cast<double>(cases.size()));
    overall.push_back({member, median_of(cases, &PeerTime::time),
                       median_of(cases, &PeerTime::least_time), error,
                       static_cast<int>(cases.size())});
  }
  return overall;
}

/// A few members can agree in one case by luck, so no case counts as quieter than the typical one.
void level_spreads(std::vector<CaseTimes>& compared) {
  const double typical = median_of(compared, [](const CaseTimes& one) { return one.norm.spread; });
  for (CaseTimes& one : compared) one.norm.spread = std::max(one.norm.spread, typical);
}

/// Names the slow members of each case, the furthest behind first. Returns the median margin.
double name_the_slow(const std::vector<CaseTimes>& compared, double threshold,
                     double false_alarm_rate, std::vector<MemberEvidence>& evidence) {
  std::size_t trials = 0;
  for (const CaseTimes& one : compared) trials += one.times->size();
  std::multimap<double, std::pair<const CaseTimes*, std::size_t>, std::greater<>> slow;
  std::vector<double> margins;
  for (const CaseTimes& one : compared) {
    margins.push_back(one.norm.margin(threshold, false_alarm_rate / static_cast<double>(trials)));
    for (const PeerTime& peer : *one.times) {
      const double behind = peer.time - one.norm.time;
      if (behind > margins.back() && peer.least_time - one.norm.time > std::log1p(threshold)) {
        slow.emplace(behind, std::pair(&one, peer.member));
      }
    }
  }
  for (const auto& [behind, who] : slow) {
    const auto& [one, member] = who;
    evidence[member].findings.push_back(
        {Problem::slow, one->case_id,
         fmt::format("{}{:.2f}x the median time of {} like members.", one->preamble,
                     std::exp(behind), one->times->size())});
  }
  return median(std::move(margins));
}

}  // namespace

void PeerGroup::add(std::size_t member, const Result& result) {
  if (members_.empty() || members_.back() != member) members_.push_back(member);
  backend_ = result.spec.backend;
  const Treatment treatment{result.status,
                            result.timing ? std::optional(result.revision) : std::nullopt};
  cases_[result.spec.id][treatment].push_back(result.timing ? peer_time(member, *result.timing)
                                                            : PeerTime{member});
}

/// Of the cases that most members have, those that a member lacks or that it treated its own way.
void PeerGroup::find_odd_members(std::vector<MemberEvidence>& evidence) const {
  struct Cases {
    std::string first;
    int more = -1;
  };
  std::map<std::tuple<std::size_t, Problem, std::string>, Cases> odd;
  for (const auto& [id, record] : cases_) {
    const auto add = [&odd, &id = id](std::size_t member, Problem problem,
                                      const std::string& what) {
      Cases& cases = odd[{member, problem, what}];
      if (++cases.more == 0) cases.first = id;
    };
    std::set<std::size_t> present;
    std::size_t sound = 0;  // A failure is a finding already, and sets no example.
    for (const auto& [treatment, peers] : record) {
      for (const PeerTime& peer : peers) present.insert(peer.member);
      if (!is_failed_status(treatment.status)) sound += peers.size();
    }
    if (2 * present.size() <= members_.size()) continue;
    for (const std::size_t member : members_) {
      if (!present.contains(member)) add(member, Problem::incomplete, "It lacks");
    }
    for (const auto& [treatment, peers] : record) {
      const auto& [status, revision] = treatment;
      const bool is_usual = revision ? peers.size() >= least_peers || 2 * peers.size() > sound
                                     : peers.size() == sound;
      if (is_usual || is_failed_status(status)) continue;
      const std::string what =
          revision ? fmt::format("It timed, as {} and at revision {},", name_of(status), *revision)
          : status == Status::unsupported ? "It does not support"
                                          : "It did not time";
      for (const PeerTime& peer : peers) add(peer.member, Problem::unjudged, what);
    }
  }
  for (const auto& [key, cases] : odd) {
    const auto& [member, problem, what] = key;
    const std::string others = cases.more > 0 ? fmt::format(" and {} more", cases.more) : "";
    evidence[member].findings.push_back(
        {problem, cases.first,
         fmt::format("{} this case{}, unlike other such members.", what, others)});
  }
}

HardwareGroup PeerGroup::judge(const std::string& hardware, double threshold,
                               double false_alarm_rate,
                               std::vector<MemberEvidence>& evidence) const {
  find_odd_members(evidence);
  HardwareGroup group{
      hardware, static_cast<int>(members_.size()), static_cast<int>(cases_.size()), 0, {}};
  std::vector<CaseTimes> compared;
  std::map<std::size_t, bool> was_compared;  // For each member that timed anything.
  for (const auto& [id, record] : cases_) {
    const std::size_t before = compared.size();
    for (const auto& [treatment, times] : record) {
      if (!treatment.timed_revision) continue;
      for (const PeerTime& peer : times) was_compared[peer.member] |= times.size() >= least_peers;
      if (times.size() >= least_peers) compared.push_back({id, &times, Norm(times)});
    }
    if (compared.size() > before) ++group.judged_cases;
  }
  for (const auto& [member, in_any_case] : was_compared) {
    if (!in_any_case) evidence[member].uncompared[backend_] = hardware;
  }
  if (compared.empty()) return group;

  level_spreads(compared);
  for (const CaseTimes& one : compared) {
    for (const PeerTime& peer : *one.times) {
      evidence[peer.member].log_ratios.push_back(peer.time - one.norm.time);
    }
  }
  const std::vector<PeerTime> overall = overall_times(compared);
  if (overall.size() >= least_peers) {
    name_the_slow({{"", &overall, Norm(overall), "Across its " + backend_ + " cases: "}}, threshold,
                  false_alarm_rate / 2, evidence);
  }
  group.detectable_change =
      std::expm1(name_the_slow(compared, threshold, false_alarm_rate / 2, evidence));
  return group;
}

}  // namespace gpukit
