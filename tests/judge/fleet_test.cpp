// Who a fleet's verdict names, and who it leaves alone.
#include "driver/judge/fleet.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <random>

#include "made_up.hpp"

namespace gpukit {
namespace {

std::string fleet_case(int index) {
  return "reduce.sum/openmp/f32/" + std::to_string(index) + "/tuned";
}

/// Healthy members. Nodes differ by 2%, and each case on a node by 2% more. Rounds differ by
/// `noise` with heavy tails, and one in twenty is struck by a neighbour.
std::vector<Report> healthy(int members, int cases, unsigned seed = 1, double noise = 0.02) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::student_t_distribution<double> heavy(3);
  std::vector<Report> reports;
  for (int member = 0; member < members; ++member) {
    Report& report = reports.emplace_back(made_up::report({}, "node" + std::to_string(member)));
    const double node = 0.02 * normal(random);
    for (int index = 0; index < cases; ++index) {
      const double typical = 1e-3 * std::exp(node + 0.02 * normal(random));
      std::vector<double> rounds(5);
      for (double& time : rounds) {
        time = typical * std::exp(noise * heavy(random)) * (random() % 20 == 0 ? 2 : 1);
      }
      report.results.push_back(made_up::timed(fleet_case(index), rounds));
    }
  }
  return reports;
}

void slow_down(Result& result, double factor) {
  std::vector<double> rounds = round_medians(result.timing->rounds);
  for (double& time : rounds) time *= factor;
  result = made_up::timed(result.spec.id, rounds);
}

Fleet surveyed(const std::vector<Report>& reports, const FleetRules& rules = {}) {
  FleetSurvey survey(rules);
  for (const Report& report : reports) survey.add(report.context.host + ".json", report);
  return survey.conclude();
}

/// The members with this problem, as a comma list.
std::string named(const Fleet& fleet, Problem problem) {
  std::vector<std::string> names;
  for (const FleetMember& member : fleet.members) {
    if (member.has(problem)) names.push_back(member.name);
  }
  return joined(names);
}

/// Gives the member a backend, on which it runs the cases of its first one just as fast.
void add_backend(Report& report, const std::string& name, const std::string& gpu = "") {
  BackendInfo& backend = report.context.workers.emplace_back().backends.emplace_back();
  backend.name = name;
  backend.is_gpu = !gpu.empty();
  backend.device_name = gpu;
  for (Result result : std::vector(report.results)) {
    if (result.spec.backend != "openmp") continue;
    result.spec.id.replace(result.spec.id.find("openmp"), 6, name);
    result.spec.backend = name;
    report.results.push_back(result);
  }
}

void drop_backend(Report& report, const std::string& name) {
  std::erase_if(report.results, [&](const Result& result) { return result.spec.backend == name; });
}

void drop_timing(Result& result) { result = made_up::untimed(result.spec.id, result.status); }

/// Spoils a report, in the case that it is given where one is enough.
using Spoil = std::function<void(Report&, Result&)>;

Spoil every_case(const std::function<void(Result&)>& spoil) {
  return [spoil](Report& report, Result&) {
    for (Result& result : report.results) spoil(result);
  };
}

Spoil ending_as(Status status) {
  return [status](Report&, Result& result) { result = made_up::untimed(result.spec.id, status); };
}

const std::map<std::string, Spoil> spoils = {
    {"wrong", ending_as(Status::wrong)},
    {"crashed", ending_as(Status::crashed)},
    {"timed out", ending_as(Status::timed_out)},
    {"unsupported", ending_as(Status::unsupported)},
    {"slow in one case", [](Report&, Result& result) { slow_down(result, 3); }},
    {"slow in all", every_case([](Result& result) { slow_down(result, 3); })},
    {"interrupted", [](Report& report, Result&) { report.complete = false; }},
    {"empty", [](Report& report, Result&) { report.results.clear(); }},
    {"short of a case",
     [](Report& report, Result& result) {
       report.results.erase(report.results.begin() + (&result - report.results.data()));
     }},
    {"short of a backend",
     [](Report& report, Result& result) {
       drop_backend(report, std::string(result.spec.backend));
     }},
    {"untimed in one case", [](Report&, Result& result) { drop_timing(result); }},
    {"untimed in all", every_case(drop_timing)},
    {"unchecked in one case", [](Report&, Result& result) { result.status = Status::unchecked; }},
    {"one other revision", [](Report&, Result& result) { result.revision = 2; }},
    {"other revisions", every_case([](Result& result) { result.revision = 2; })},
    {"other cases", every_case([](Result& result) { result.spec.id += "/threads=1"; })},
    {"other CPU", [](Report& report, Result&) { report.context.cpu = "Other CPU"; }},
    {"cold caches", [](Report& report, Result&) { report.context.cache = CacheMode::cold; }},
    {"other threads",
     [](Report& report, Result&) { report.context.workers[0].backends[0].concurrency = 16; }},
    {"one more backend", [](Report& report, Result&) { add_backend(report, "hip", "Other GPU"); }},
};

TEST_CASE("a healthy fleet passes, and fails with whichever one member spoilt in whichever way") {
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    // One kind of node or two, of three members or more each, with or without GPUs.
    const int first_kind = 3 + static_cast<int>(random() % 3);
    const int members = first_kind + (seed % 2 == 0 ? 0 : 3);
    auto reports = healthy(members, 1 + static_cast<int>(random() % 5), seed, 0.01);
    for (int member = 0; member < members; ++member) {
      if (member >= first_kind) reports[member].context.cpu = "Second CPU";
      add_backend(reports[member], "serial");
      if (seed % 3 == 0) add_backend(reports[member], "cuda", "Some GPU");
    }
    CAPTURE(seed);
    REQUIRE(surveyed(reports).exit_code == ExitCode::ok);
    for (const auto& spoil : spoils) {
      auto spoilt = reports;
      const std::size_t victim = random() % spoilt.size();
      Report& report = spoilt[victim];
      spoil.second(report, report.results[random() % report.results.size()]);
      const Fleet fleet = surveyed(spoilt);
      CAPTURE(spoil.first);
      CHECK(fleet.exit_code != ExitCode::ok);
      CHECK(exit_code_of(fleet.members[victim].findings) != ExitCode::ok);
    }
  }
}

TEST_CASE("a member that lacks a backend of its kind is named, and no other") {
  auto reports = healthy(4, 2);
  for (Report& report : reports) add_backend(report, "serial");
  drop_backend(reports[3], "openmp");
  const Fleet fleet = surveyed(reports);
  REQUIRE(named(fleet, Problem::incomplete) == "node3");
  CHECK(fleet.members[3].findings[0].message ==
        "It ran nothing on openmp, unlike 3 of the 4 members of its kind.");
  CHECK(fleet.exit_code == ExitCode::incomplete);
}

TEST_CASE("three nodes without a GPU are a kind of their own, beside more that have one") {
  auto reports = healthy(7, 2);
  for (Report& report : reports) add_backend(report, "serial");
  for (const int member : {0, 1, 2, 3}) {
    add_backend(reports[member], "cuda", "Some GPU");
    drop_backend(reports[member], "openmp");
  }
  CHECK(surveyed(reports).exit_code == ExitCode::ok);
}

TEST_CASE("a member that is alone of its kind passes only by a floor on that backend") {
  auto reports = healthy(4, 2);
  for (Report& report : reports) add_backend(report, "serial");
  reports[3].context.workers[0].backends[0].concurrency = 16;
  CHECK(named(surveyed(reports), Problem::unjudged) == "node3");
  CHECK(named(surveyed(reports, {{}, 0.1, {{"*/openmp/*", 1, {}}}}), Problem::unjudged) == "node3");
  CHECK(surveyed(reports, {{}, 0.1, {{"*/serial/*", 1, {}}}}).exit_code == ExitCode::ok);
}

TEST_CASE("members that were all only validated pass, but not beside timed ones") {
  auto reports = healthy(7, 2);
  for (int member = 0; member < 7; ++member) {
    for (Result& result : reports[member].results) drop_timing(result);
    CHECK((surveyed(reports).exit_code == ExitCode::ok) == (member == 6));
  }
}

TEST_CASE("healthy fleets are seldom accused, whatever their size and noise") {
  int accused = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto reports =
        healthy(3 + static_cast<int>(seed % 4), 12, seed, seed % 8 < 4 ? 0.02 : 0.1);
    accused += surveyed(reports).exit_code == ExitCode::ok ? 0 : 1;
  }
  CHECK(accused <= 2);
  CHECK(surveyed(healthy(500, 10)).exit_code == ExitCode::ok);
}

TEST_CASE("a member that is slow in one case is named with it") {
  for (const int members : {3, 4, 50}) {
    auto reports = healthy(members, 12);
    slow_down(reports[1].results[7], 1.6);
    reports[1].results[7].warnings = {{"gpu_throttled", ""}};
    const Fleet fleet = surveyed(reports);
    REQUIRE(named(fleet, Problem::slow) == "node1");
    CHECK(fleet.members[1].findings[0].case_id == fleet_case(7));
    CHECK(fleet.members[1].findings[0].message.ends_with("warns of gpu_throttled."));
    CHECK(fleet.exit_code == ExitCode::regression);
    CHECK(surveyed(reports, {{}, 0.8, {}}).exit_code == ExitCode::ok);
  }
}

TEST_CASE("a member that is a little slow in everything is named, though no one case shows it") {
  auto reports = healthy(30, 40, 1, 0.04);
  for (Result& result : reports[4].results) slow_down(result, 1.22);
  const Fleet fleet = surveyed(reports);
  REQUIRE(fleet.groups[0].detectable_change > 0.22);
  REQUIRE(named(fleet, Problem::slow) == "node4");
  CHECK(fleet.members[4].findings[0].case_id.empty());
  CHECK(*fleet.members[4].relative_time == doctest::Approx(1.22).epsilon(0.04));
}

TEST_CASE("a slow minority does not hide itself, and a fast member accuses nobody") {
  auto reports = healthy(12, 6);
  for (const int member : {0, 1, 2}) slow_down(reports[member].results[0], 2);
  for (Result& result : reports[11].results) slow_down(result, 0.5);
  CHECK(named(surveyed(reports), Problem::slow) == "node0, node1, node2");
}

TEST_CASE("a member with one round as quick as its peers' was disturbed, not slow") {
  auto reports = healthy(10, 3);
  reports[0].results[0] = made_up::timed(fleet_case(0), {3e-3, 3e-3, 1e-3, 3e-3, 3e-3});
  CHECK(surveyed(reports).exit_code == ExitCode::ok);
}

TEST_CASE("times are compared only on like hardware and within a revision") {
  auto reports = healthy(8, 6);
  for (const int member : {0, 1, 2, 3}) {
    for (Result& result : reports[member].results) slow_down(result, 3);
  }
  reports[0].context.cpu = "Older CPU";
  reports[1].context.cache = CacheMode::cold;
  for (Result& result : reports[2].results) result.revision = 2;
  BackendInfo& backend = reports[3].context.workers.emplace_back().backends.emplace_back();
  backend.name = "openmp";
  backend.concurrency = 4;
  const Fleet fleet = surveyed(reports);
  CHECK(named(fleet, Problem::slow) == "");
  CHECK(named(fleet, Problem::unjudged) == "node0, node1, node2, node3");
  CHECK(fleet.exit_code == ExitCode::incomplete);
  CHECK(fleet.groups.size() == 4);
  CHECK(fleet.notes.size() == 3);
}

TEST_CASE("two members are too few to compare, and the verdict says so") {
  const Fleet fleet = surveyed(healthy(2, 3));
  CHECK(fleet.summary == "Read 2 reports: none wrong. Speeds were not compared.");
  CHECK(fleet.exit_code == ExitCode::ok);
  CHECK_FALSE(fleet.members[0].judged);
}

TEST_CASE("wrong, crashed, interrupted and short reports are named") {
  auto reports = healthy(7, 3);
  reports[0].results[0] = made_up::untimed(fleet_case(0), Status::wrong, "index 3");
  reports[1].results[0] = made_up::untimed(fleet_case(0), Status::crashed);
  reports[2].complete = false;
  reports[3].results.pop_back();
  reports[4].context.workers.emplace_back().error = "no driver";
  const Fleet fleet = surveyed(reports);
  CHECK(named(fleet, Problem::wrong) == "node0");
  CHECK(named(fleet, Problem::incomplete) == "node1, node2, node3, node4");
  CHECK(fleet.members[0].findings[0].reproduce == "worker --case " + fleet_case(0));
  CHECK(fleet.exit_code == ExitCode::wrong);
}

TEST_CASE("a member keeps a few findings of each kind, and counts the rest") {
  auto reports = healthy(1, 100);
  for (Result& result : reports[0].results)
    result = made_up::untimed(result.spec.id, Status::error);
  reports[0].results.back().status = Status::wrong;
  const FleetMember member = surveyed(reports).members[0];
  CHECK(member.findings.size() == 6);
  CHECK(member.findings[0].problem == Problem::wrong);
  CHECK(member.findings_left_out == 94);
}

TEST_CASE("missing ranks are named from the launcher's count, unless a part was asked for") {
  auto reports = healthy(3, 1);
  for (const int i : {0, 1, 2}) {
    reports[i].context.rank = 2 * i;
    reports[i].context.world_size = 5;
  }
  CHECK(named(surveyed(reports), Problem::missing) == "rank 1, rank 3");
  CHECK(surveyed(reports).exit_code == ExitCode::incomplete);
  CHECK(surveyed(reports, {3, 0.1, {}}).exit_code == ExitCode::ok);
  CHECK(surveyed(reports, {6, 0.1, {}}).findings.at(0).message ==
        "3 of the 6 expected members are missing.");
}

TEST_CASE("a second report of one member does not stand in for a missing one") {
  auto reports = healthy(4, 1);
  reports[3].context.host = "node0";
  CHECK(surveyed(reports).exit_code == ExitCode::ok);
  const Fleet fleet = surveyed(reports, {4, 0.1, {}});
  CHECK(fleet.members[3].has(Problem::duplicate));
  CHECK(fleet.exit_code == ExitCode::incomplete);
}

TEST_CASE("floors hold for each member, and must match somewhere in the fleet") {
  auto reports = healthy(3, 2);
  reports[2].results.push_back(made_up::timed("copy.d2d/cuda/f32/8/tuned", {1e-3}));
  CHECK(surveyed(reports, {{}, 0.1, {{"*/cuda/*", 5e8, {}}}}).exit_code == ExitCode::ok);
  CHECK(named(surveyed(reports, {{}, 0.1, {{"*/cuda/*", 2e9, {}}}}), Problem::below_floor) ==
        "node2");
  CHECK(surveyed(reports, {{}, 0.1, {{"*/hip/*", 1, {}}}}).exit_code == ExitCode::incomplete);
}

}  // namespace
}  // namespace gpukit
