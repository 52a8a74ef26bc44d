// Names the wrong, slow and missing among many nodes' or devices' reports.
#include "driver/judge/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "driver/documents/dates.hpp"
#include "driver/judge/environment.hpp"
#include "driver/judge/findings.hpp"
#include "driver/judge/run_times.hpp"
#include "driver/judge/run_verdict.hpp"
#include "driver/stats/statistics.hpp"
#include "gpukit/io/lists.hpp"
#include "gpukit/io/text.hpp"

namespace gpukit {
namespace {

constexpr std::ptrdiff_t most_findings_per_problem = 5;
constexpr int most_named_ranks = 1 << 17;

/// A duplicate fails nothing by itself: it is only not counted as a member that reported.
Grade grade_of(Problem problem) {
  if (problem == Problem::wrong) return Grade::wrong;
  if (problem == Problem::duplicate) return Grade::excused;
  if (problem == Problem::unproven) return Grade::suspect;
  const bool too_slow = problem == Problem::slow || problem == Problem::below_floor;
  return too_slow ? Grade::slower : Grade::unjudged;
}

void record_finding(FleetMember& member, Finding finding) {
  std::vector<Finding>& findings = member.findings;
  const auto graver = [](const Finding& a, const Finding& b) { return a.problem < b.problem; };
  const auto alike = std::equal_range(findings.begin(), findings.end(), finding, graver);
  if (alike.second - alike.first < most_findings_per_problem) {
    findings.insert(alike.second, std::move(finding));
  } else {
    ++member.findings_left_out;
  }
}

FleetMember member_of_report(const std::string& file, const Report& report) {
  const Context& context = report.context;
  FleetMember member;
  member.name = context.host.empty() ? file : context.host;
  if (context.rank) member.name += fmt::format(" rank {}", *context.rank);
  if (context.device) member.name += fmt::format(" device {}", *context.device);
  member.file = file;
  member.host = context.host;
  member.rank = context.rank;
  member.device = context.device;
  member.cases = static_cast<int>(report.results.size());
  return member;
}

void check_own_run(FleetMember& member, const Report& report) {
  const auto incomplete = [&](const std::string& cause) {
    record_finding(member, {Problem::incomplete, "", cause});
  };
  if (!report.complete) incomplete("Its run is not complete.");
  for (const WorkerInfo& worker : report.context.workers) {
    if (!worker.error.empty()) incomplete(worker.path + " did not start: " + worker.error);
  }
  bool ran = false;
  for (const Result& result : report.results) {
    const bool unchecked = result.status == Status::unchecked;
    if (unchecked) ++member.unchecked_cases;
    ran = ran || (unchecked ? result.timing.has_value() : result.status != Status::unsupported);
    const ExitCode code = exit_code_of(result, report.context);
    if (code == ExitCode::ok) continue;
    Finding finding{Problem::wrong, result.spec.id, result.message, result.reproduce};
    if (result.status == Status::passed) finding.message = "This planted fault was not caught.";
    if (code == ExitCode::incomplete) {
      finding.problem = Problem::incomplete;
      finding.message = fmt::format("{}: {}", name_of(result.status), result.message);
    }
    record_finding(member, std::move(finding));
  }
  if (!ran) incomplete("It checked and timed no case.");
}

std::string warning_codes(const Report& report) {
  std::set<std::string> codes;
  for (const Warning& warning : report.context.warnings) codes.insert(warning.code);
  for (const Result& result : report.results) {
    for (const Warning& warning : result.warnings) codes.insert(warning.code);
  }
  return joined({codes.begin(), codes.end()});
}

BackendInfo backend_named(const Context& context, const std::string& name) {
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) {
      if (backend.name == name) return backend;
    }
  }
  BackendInfo unknown;
  unknown.name = name;
  return unknown;
}

/// What must be equal for two members' times to be comparable. The software is no part of it: a
/// node that is slow because of its build is still slow.
std::string hardware_of(const Context& context, const BackendInfo& backend) {
  std::string hardware = backend.name + ", ";
  if (!backend.is_gpu && backend.concurrency > 1)
    hardware += fmt::format("{} threads, ", backend.concurrency);
  hardware += backend.is_gpu ? backend.device_name : context.cpu;
  return context.cache == CacheMode::cold ? hardware + ", cold caches" : hardware;
}

Treatment treatment_of(const Result& result, const Context& context, bool allow_unchecked) {
  const bool is_excused = allow_unchecked && result.status == Status::unchecked;
  const Status status = is_excused ? Status::passed : result.status;
  if (!is_timed(result)) return {false, status, 0, ""};
  return {true, status, result.revision, result.inputs + executable_name(context)};
}

std::string fleet_summary(const Fleet& fleet, std::size_t reports) {
  std::vector<std::string> problems;
  for (const Problem problem : all_values<Problem>()) {
    const auto has_it = [problem](const FleetMember& member) { return member.has(problem); };
    const auto count = std::count_if(fleet.members.begin(), fleet.members.end(), has_it);
    if (count > 0) problems.push_back(fmt::format("{} {}", count, name_of(problem)));
  }
  const auto is_judged = [](const HardwareGroup& group) { return group.judged_cases > 0; };
  const bool judged = std::any_of(fleet.groups.begin(), fleet.groups.end(), is_judged);
  const auto has_unchecked = [](const FleetMember& member) { return member.unchecked_cases > 0; };
  const bool unchecked = std::any_of(fleet.members.begin(), fleet.members.end(), has_unchecked);
  if (problems.empty()) {
    problems.push_back(
        fmt::format("none {}wrong{}", unchecked ? "found " : "", judged ? " or slow" : ""));
  }
  std::string summary =
      fmt::format("Read {} report{}: {}.", reports, reports == 1 ? "" : "s", joined(problems));
  if (unchecked) summary += " Unchecked cases have no reference, so only their time can be judged.";
  if (!judged) summary += " Speeds were not compared.";
  for (const Finding& finding : fleet.findings) summary += " " + finding.message;
  return summary;
}

}  // namespace

ExitCode exit_code_of(const std::vector<Finding>& findings) {
  Findings all;
  all.add(Grade::sound);
  for (const Finding& finding : findings) all.add(grade_of(finding.problem));
  return all.exit_code();
}

FleetSurvey::FleetSurvey(FleetRules rules)
    : rules_(std::move(rules)), floor_globs_(mapped(rules_.floors, &Floor::cases)) {}

void FleetSurvey::add(const std::string& file, const Report& report) {
  FleetMember member = member_of_report(file, report);
  check_identity(member, report.context);
  check_own_run(member, report);
  check_floors(member, report);
  versions_.add(report);
  Traits& traits = traits_[members_.size()];
  traits.warnings = warning_codes(report);
  traits.cpu = report.context.cpu;
  traits.date = seconds_of_date(report.context.date);
  std::set<std::string> cards;
  for (const Result& result : report.results) {
    const BackendInfo backend = backend_named(report.context, result.spec.backend);
    const std::string hardware = hardware_of(report.context, backend);
    // A soak's cases are drawn, so another member need not have the same ones.
    if (report.context.command != CommandKind::soak) {
      groups_[hardware].add(members_.size(), member.has(Problem::duplicate), result,
                            treatment_of(result, report.context, rules_.allow_unchecked));
    }
    if (result.status == Status::unsupported) continue;
    traits.backends[backend.name] = hardware;
    if (backend.is_gpu) traits.gpus.insert(backend.device_name);
    if (!backend.device_uuid.empty()) cards.insert(backend.device_uuid);
    reached_.add(result, rules_.threshold);
    for (const std::size_t index : floor_globs_.matching(result.spec.id)) {
      const Floor& floor = rules_.floors[index];
      const bool holds_it = (floor.bytes_per_second && result.bytes_per_second) ||
                            (floor.ceiling_fraction && result.ceiling_fraction);
      if (holds_it && (!floor.exact || floor.cases == result.spec.id))
        traits.floored.insert(backend.name);
    }
  }
  for (const std::string& uuid : cards) check_card(member, uuid);
  members_.push_back(std::move(member));
}

void FleetSurvey::add_unreadable(const std::string& file, const std::string& cause) {
  FleetMember& member = members_.emplace_back();
  member.name = member.file = file;
  member.findings.push_back({Problem::unreadable, "", cause});
}

void FleetSurvey::check_identity(FleetMember& member, const Context& context) {
  std::string identity = member.name;
  for (const WorkerInfo& worker : context.workers) {
    for (const BackendInfo& backend : worker.backends) identity += backend.device_uuid;
  }
  const auto [first, is_new] = file_of_.emplace(identity, member.file);
  if (!is_new) {
    member.name += " (" + member.file + ")";
    record_finding(member, {Problem::duplicate, "",
                            first->second + " is from the same member, which is counted once."});
  }
  if (context.rank) ranks_.insert(*context.rank);
  all_ranked_ = all_ranked_ && context.rank;
  world_size_ = std::max(world_size_, context.world_size.value_or(0));
}

/// Some makers number a card by its slot, so an identity holds only within a host.
void FleetSurvey::check_card(FleetMember& member, const std::string& uuid) {
  if (member.has(Problem::duplicate)) return;
  const auto [user, is_first] = card_users_.emplace(member.host + ' ' + uuid, members_.size());
  if (is_first) return;
  const auto record = [&](FleetMember& one, const FleetMember& other) {
    record_finding(one,
                   {Problem::same_card, "",
                    fmt::format("It ran on the same card as {}, {}, so another may be untested.",
                                other.name, uuid)});
  };
  record(member, members_[user->second]);
  record(members_[user->second], member);
}

/// A floor that matches nothing here may be meant for other hardware, so that is only counted.
void FleetSurvey::check_floors(FleetMember& member, const Report& report) {
  std::set<std::string> seen;
  const auto is_new = [&](const MissedExpectation& miss) {
    return seen.insert(miss.case_id + miss.message).second;
  };
  const auto record = [&](const MissedExpectation& miss) {
    record_finding(member, {miss.measured ? Problem::below_floor : Problem::incomplete,
                            miss.case_id, miss.message});
  };
  const bool allow_unchecked = rules_.allow_unchecked || !report.context.program.empty();
  for (const MissedExpectation& miss :
       check_expectations(report.results, rules_.floors, allow_unchecked)) {
    if (!is_new(miss)) continue;
    if (miss.case_id.empty()) {
      ++unmatched_floors_[miss.message];
    } else {
      record(miss);
    }
  }
  for (const MissedExpectation& miss : report.missed_expectations) {
    if (miss.case_id.empty() || is_new(miss)) record(miss);
  }
}

void FleetSurvey::judge_speeds(Fleet& fleet) const {
  std::vector<MemberEvidence> evidence(members_.size());
  for (const auto& [hardware, peers] : groups_) {
    peers.find_odd_members(rules_.mixed, evidence);
    const double rate = false_alarm_rate / static_cast<double>(groups_.size());
    HardwareGroup group = peers.judge(hardware, rules_.threshold, rate, evidence);
    if (group.judged_cases == 0) {
      fleet.notes.push_back(fmt::format(
          "Speeds were not compared on '{}': no two such members timed a case alike.", hardware));
    }
    fleet.groups.push_back(std::move(group));
  }
  for (const auto& [index, traits] : traits_) {
    FleetMember& member = fleet.members[index];
    MemberEvidence& of_member = evidence[index];
    for (Finding& finding : of_member.findings) {
      if (finding.problem == Problem::slow && !member.has(Problem::slow) &&
          !traits.warnings.empty()) {
        finding.message += " Its report warns of " + traits.warnings + '.';
      }
      record_finding(member, std::move(finding));
    }
    for (const auto& [backend, hardware] : of_member.uncompared) {
      if (traits.floored.contains(backend)) continue;
      member.judged = false;
      // Whoever brings one report cannot be asking for a comparison.
      if (traits_.size() == 1) continue;
      record_finding(member, {Problem::unjudged, "",
                              fmt::format("Its speed on '{}' was not judged: that takes a like "
                                          "member, or a floor in --expect.",
                                          hardware)});
    }
    if (of_member.log_ratios.empty()) continue;
    member.relative_time = std::exp(median(std::move(of_member.log_ratios)));
  }
}

/// Members of one kind must have run the same backends, with as many threads and in one cache mode.
/// A kind has one CPU and the same GPUs. Unless the fleet is mixed, to have no GPU is no kind.
void FleetSurvey::find_absent_backends(Fleet& fleet) const {
  struct Kind {
    std::size_t members = 0;
    std::map<std::pair<std::string, std::string>, std::size_t> ran;  ///< By backend and hardware.
  };
  std::map<std::pair<std::string, std::set<std::string>>, Kind> kinds;
  for (const auto& [index, traits] : traits_) {
    std::set<Kind*> own = {&kinds[{traits.cpu, traits.gpus}]};
    if (!rules_.mixed) own.insert(&kinds[{traits.cpu, {}}]);
    for (Kind* kind : own) {
      ++kind->members;
      for (const auto& backend : traits.backends) ++kind->ran[backend];
    }
  }
  for (const auto& [index, traits] : traits_) {
    const Kind& kind = kinds[{traits.cpu, traits.gpus}];
    for (const auto& [ran, members] : kind.ran) {
      const auto own = traits.backends.find(ran.first);
      const bool lacks_it = own == traits.backends.end();
      // Of two ways to run a backend, the rarer is the odd one.
      const bool is_odd =
          rules_.mixed ? lacks_it && 2 * members > kind.members
                       : lacks_it || (own->second != ran.second && kind.ran.at(*own) <= members);
      if (!is_odd) continue;
      record_finding(
          fleet.members[index],
          {lacks_it ? Problem::incomplete : Problem::unjudged, "",
           fmt::format("It ran nothing on {}, unlike {} of the {} members of its kind.{}",
                       lacks_it ? ran.first : "'" + ran.second + "'", members, kind.members,
                       rules_.mixed ? "" : " If that is meant, pass --mixed.")});
    }
  }
}

/// A node that dies before it writes leaves its last report in the folder.
void FleetSurvey::find_stale(Fleet& fleet) const {
  std::optional<double> newest;
  for (const auto& [index, traits] : traits_) newest = std::max(newest, traits.date);
  for (const auto& [index, traits] : traits_) {
    if (!newest || traits.date >= *newest - rules_.max_age_s) continue;
    const std::string message =
        traits.date ? fmt::format(
                          "Its report is {:.1f} hours older than the newest. Run it again, "
                          "or raise --max-age.",
                          (*newest - *traits.date) / 3600)
                    : "Its report has no date, unlike others. Run it again.";
    record_finding(fleet.members[index], {Problem::stale, "", message});
  }
}

void FleetSurvey::find_missing(Fleet& fleet) const {
  const int expected = rules_.expected_count.value_or(world_size_);
  int unnamed = expected - static_cast<int>(file_of_.size());
  if (rules_.expected_count && unnamed < 0) {
    fleet.notes.push_back(
        fmt::format("{} members reported, and only {} were expected.", file_of_.size(), expected));
  }
  // A count below the launcher's asks for a part of the job, and nothing says which ranks.
  const int ranks = world_size_ > 0 ? world_size_ : unnamed > 0 ? expected : 0;
  const bool can_name = all_ranked_ && ranks <= std::min(expected, most_named_ranks);
  for (int rank = 0; can_name && rank < ranks; ++rank) {
    if (ranks_.contains(rank)) continue;
    FleetMember& member = fleet.members.emplace_back();
    member.name = fmt::format("rank {}", rank);
    member.rank = rank;
    member.findings.push_back({Problem::missing, "", "No report from this rank was read."});
    --unnamed;
  }
  if (unnamed <= 0) return;
  fleet.findings.push_back(
      {Problem::missing, "",
       fmt::format("{} of the {} expected members {} missing.", expected - file_of_.size(),
                   expected, expected - file_of_.size() == 1 ? "is" : "are")});
}

Fleet FleetSurvey::conclude() const {
  Fleet fleet;
  fleet.members = members_;
  fleet.caveats = versions_.caveats();
  judge_speeds(fleet);
  find_absent_backends(fleet);
  find_stale(fleet);
  find_missing(fleet);
  for (const auto& [complaint, reports] : unmatched_floors_) {
    if (reports == traits_.size()) fleet.findings.push_back({Problem::incomplete, "", complaint});
  }
  Findings all;
  for (const Finding& finding : fleet.findings) all.add(grade_of(finding.problem));
  for (const FleetMember& member : fleet.members) {
    if (member.cases > 0) all.add(Grade::sound);
    for (const Finding& finding : member.findings) all.add(grade_of(finding.problem));
  }
  fleet.exit_code = all.exit_code();
  fleet.summary = fleet_summary(fleet, traits_.size());
  return fleet;
}

}  // namespace gpukit
