// Holds the members of one kind of hardware against each other.
#include "driver/judge/fleet_peers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <set>
#include <tuple>

#include "driver/judge/findings.hpp"
#include "driver/judge/run_times.hpp"
#include "driver/stats/constants.hpp"
#include "gpukit/io/lists.hpp"

namespace gpukit {
namespace {

/// The lower of two middle values, so that a slow half does not set the norm.
double low_median_of(const auto& items, const auto& figure) {
  std::vector<double> values = mapped(items, figure);
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// A second report of one member is held to the norm, but has no part in setting it.
std::vector<PeerTime> without_duplicates(std::vector<PeerTime> times) {
  std::erase_if(times, [](const PeerTime& peer) { return peer.is_duplicate; });
  return times;
}

/// Where a healthy member's median lies, and how far one strays.
Estimate norm_of(const std::vector<PeerTime>& reported) {
  const std::vector<PeerTime> times = without_duplicates(reported);
  const double time = low_median_of(times, [](const PeerTime& peer) { return peer.median.value; });
  const auto deviation = [&](const PeerTime& peer) { return std::abs(peer.median.value - time); };
  const double spread = std::max(deviation_per_mad * median(mapped(times, deviation)),
                                 median(mapped(times, &PeerTime::standard_error)));
  // Two members cannot show how far healthy ones differ.
  if (times.size() < least_repeats) return {time, spread, 0};
  double freedom = -1;
  for (const PeerTime& peer : times) freedom += std::max(1.0, static_cast<double>(peer.rounds));
  return {time, spread, freedom};
}

/// The findings of one member after another, the furthest from the norm first.
using PeerFindings = std::multimap<double, std::pair<std::size_t, Finding>, std::greater<>>;

/// Names those who are `margin` behind the norm or, by either figure, far from it.
void hold_to_norm(const std::string& id, const std::vector<PeerTime>& times, double margin,
                  double threshold, PeerFindings& found) {
  const std::vector<PeerTime> members = without_duplicates(times);
  std::set<std::size_t> named;
  for (const auto figure : {&PeerTime::median, &PeerTime::mean}) {
    const bool is_median = figure == &PeerTime::median;
    const double norm =
        low_median_of(members, [&](const PeerTime& peer) { return (peer.*figure).value; });
    for (const PeerTime& peer : times) {
      const double behind = (peer.*figure).value - norm;
      const double at_least = (peer.*figure).low - norm;
      const auto is_far = [&](double distance) {
        return is_far_slower(std::exp(distance), threshold, peer.rounds < 2);
      };
      const bool is_slow = (is_median && behind > margin && at_least > std::log1p(threshold)) ||
                           (peer.rounds >= least_repeats && is_far(at_least));
      if (!(is_slow || is_far(std::abs(behind))) || !named.insert(peer.member).second) continue;
      const char* doubt = behind < 0 ? " Either most of them are slow, or it is not like them."
                                     : " Its rounds do not prove that: run it again, with more.";
      Finding finding{
          is_slow ? Problem::slow : Problem::unproven, id,
          fmt::format("{:.2f}x the {} time of {} like members.{}", std::exp(behind),
                      is_median ? "median" : "mean", members.size(), is_slow ? "" : doubt)};
      found.emplace(std::abs(behind), std::pair(peer.member, std::move(finding)));
    }
  }
}

/// How far behind a member must be for noise not to explain it.
double margin_behind(Estimate norm, double threshold, double tail) {
  if (norm.degrees_of_freedom == 0) return HUGE_VAL;
  norm.degrees_of_freedom = std::min(norm.degrees_of_freedom, most_peer_freedom);
  return std::max(std::log1p(threshold), margin_of(norm, tail));
}

/// Each member's median case, from how far behind it is in each. Their errors average out.
std::vector<PeerTime> overall_times(const std::map<std::size_t, std::vector<PeerTime>>& behind) {
  std::vector<PeerTime> overall;
  for (const auto& [member, cases] : behind) {
    if (cases.size() < least_repeats) continue;
    const TimeFigure figure{
        low_median_of(cases, [](const PeerTime& one) { return one.median.value; }),
        low_median_of(cases, [](const PeerTime& one) { return one.median.low; })};
    const double error = low_median_of(cases, &PeerTime::standard_error) /
                         std::sqrt(static_cast<double>(cases.size()));
    overall.push_back(
        {member, figure, figure, error, cases.front().rounds, cases.front().is_duplicate});
  }
  return overall;
}

std::string oddity_text(const Treatment& own, const Treatment& usual) {
  if (own.status == Status::unsupported) return "It does not support";
  if (!own.is_timed && usual.is_timed) return "It did not time";
  if (own.status != usual.status) return "It needs --allow-unchecked, since it did not check";
  if (own.revision != usual.revision) return fmt::format("It ran revision {} of", own.revision);
  return "It had other files or arguments for";
}

}  // namespace

void PeerGroup::add(std::size_t member, bool is_duplicate, const Result& result,
                    Treatment treatment) {
  if (members_.empty() || members_.back() != member) {
    members_.push_back(member);
    distinct_members_ += is_duplicate ? 0 : 1;
  }
  backend_ = result.spec.backend;
  PeerTime& peer = cases_[result.spec.id][std::move(treatment)].emplace_back(PeerTime{member});
  if (!is_timed(result)) return;
  peer = {member,
          median_figure(*result.timing),
          mean_figure(result),
          log_time_of(result).standard_error,
          result.timing->rounds.size(),
          is_duplicate};
}

void PeerGroup::find_odd_members(bool mixed, std::vector<MemberEvidence>& evidence) const {
  std::map<std::tuple<std::size_t, Problem, std::string>, std::vector<const std::string*>> odd;
  for (const auto& [id, record] : cases_) {
    // The most thorough treatment sets the example, however few had it. A failure sets none.
    const auto& usual = std::ranges::max_element(record, {}, [](const auto& entry) {
                          const Treatment& how = entry.first;
                          return std::tuple(how.is_timed, how.status == Status::passed,
                                            is_measured(how.status), entry.second.size());
                        })->first;
    if (!is_measured(usual.status)) continue;
    std::set<std::size_t> present;
    for (const auto& [treatment, peers] : record) {
      const bool is_own_kind =
          mixed && treatment.is_timed && treatment.status == usual.status && peers.size() > 1;
      const bool has_failed = exit_code_of(grade_of(treatment.status)) != ExitCode::ok;
      for (const PeerTime& peer : peers) {
        present.insert(peer.member);
        if (treatment == usual || is_own_kind || has_failed) continue;
        odd[{peer.member, Problem::unjudged, oddity_text(treatment, usual)}].push_back(&id);
      }
    }
    if (mixed && 2 * present.size() <= members_.size()) continue;
    for (const std::size_t member : members_) {
      if (!present.contains(member)) odd[{member, Problem::incomplete, "It lacks"}].push_back(&id);
    }
  }
  for (const auto& [key, ids] : odd) {
    const auto& [member, problem, what] = key;
    const std::string others = ids.size() > 1 ? fmt::format(" and {} more", ids.size() - 1) : "";
    evidence[member].findings.push_back(
        {problem, *ids.front(),
         fmt::format("{} this case{}, unlike other such members.", what, others)});
  }
}

HardwareGroup PeerGroup::judge(const std::string& hardware, double threshold, double alarm_rate,
                               std::vector<MemberEvidence>& evidence) const {
  HardwareGroup group{hardware, distinct_members_, static_cast<int>(cases_.size()), 0, {}};
  std::vector<std::pair<std::string, const std::vector<PeerTime>*>> compared;
  std::vector<Estimate> norms;
  std::set<std::size_t> alone;
  for (const auto& [id, record] : cases_) {
    for (const auto& [treatment, times] : record) {
      if (!treatment.is_timed) continue;
      if (std::ranges::count(times, false, &PeerTime::is_duplicate) < 2) {
        for (const PeerTime& peer : times) alone.insert(peer.member);
        continue;
      }
      if (compared.empty() || compared.back().first != id) ++group.judged_cases;
      compared.emplace_back(id, &times);
      norms.push_back(norm_of(times));
    }
  }
  norms = moderated(std::move(norms));

  // The single cases share one half of the rate, and the members' median cases the other.
  const double tail = alarm_rate / 2 / static_cast<double>(members_.size());
  PeerFindings found;
  std::vector<double> margins;
  std::map<std::size_t, std::vector<PeerTime>> behind;
  for (std::size_t i = 0; i < compared.size(); ++i) {
    const auto& [id, times] = compared[i];
    margins.push_back(margin_behind(norms[i], threshold, tail / static_cast<double>(norms.size())));
    hold_to_norm(id, *times, margins.back(), threshold, found);
    for (const PeerTime& peer : *times) {
      const TimeFigure gap{peer.median.value - norms[i].value, peer.median.low - norms[i].value};
      behind[peer.member].push_back(
          {peer.member, gap, gap, norms[i].standard_error, peer.rounds, peer.is_duplicate});
      evidence[peer.member].log_ratios.push_back(gap.value);
      alone.erase(peer.member);
    }
  }
  if (const std::vector<PeerTime> overall = overall_times(behind);
      without_duplicates(overall).size() > 1) {
    PeerFindings in_all;
    hold_to_norm("", overall, margin_behind(norm_of(overall), threshold, tail), threshold, in_all);
    for (auto& [member, finding] : in_all | std::views::values) {
      finding.message.insert(0, "Across its " + backend_ + " cases: ");
      evidence[member].findings.push_back(std::move(finding));
    }
  }
  for (auto& [member, finding] : found | std::views::values) {
    evidence[member].findings.push_back(std::move(finding));
  }
  for (const std::size_t member : alone) evidence[member].uncompared[backend_] = hardware;
  if (!margins.empty()) {
    const double far = std::max(far_slower - 1, threshold);
    group.detectable_change = std::min(std::expm1(low_median_of(margins, std::identity())), far);
  }
  return group;
}

}  // namespace gpukit
