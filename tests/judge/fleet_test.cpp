// Who a fleet's verdict names, and who it leaves alone.
#include "driver/judge/fleet.hpp"

#include <doctest/doctest.h>

#include "made_up_fleet.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

using namespace made_up;

const FleetRules mixed_rules{.expected_count = {}, .floors = {}, .mixed = true};

TEST_CASE("a member that lacks a backend of its kind is named, and no other") {
  auto reports = healthy(4, 2);
  for (Report& report : reports) add_backend(report, "serial");
  drop_backend(reports[3], "openmp");
  const Fleet fleet = surveyed(reports);
  REQUIRE(named(fleet, Problem::incomplete) == "node3");
  CHECK(fleet.members[3].findings[0].message ==
        "It ran nothing on openmp, unlike 3 of the 4 members of its kind. If that is meant, pass "
        "--mixed.");
  CHECK(named(surveyed(reports, mixed_rules), Problem::incomplete) == "node3");
  CHECK(fleet.exit_code == ExitCode::incomplete);
}

TEST_CASE("nodes without a GPU have lost it, unless the fleet is said to be mixed") {
  auto reports = healthy(7, 2);
  for (Report& report : reports) add_backend(report, "serial");
  for (const int member : {0, 1, 2, 3}) {
    add_backend(reports[member], "cuda", "Some GPU");
    drop_backend(reports[member], "openmp");
  }
  CHECK(named(surveyed(reports), Problem::incomplete) == "node4, node5, node6");
  CHECK(surveyed(reports, mixed_rules).exit_code == ExitCode::ok);
}

TEST_CASE("a member that is alone of its kind passes only by a floor on that backend") {
  auto reports = healthy(4, 2);
  for (Report& report : reports) add_backend(report, "serial");
  reports[3].context.workers[0].backends[0].concurrency = 16;
  CHECK(named(surveyed(reports), Problem::unjudged) == "node3");
  FleetRules rules = mixed_rules;
  rules.floors = {{"*/openmp/*", 1, {}}};
  CHECK(named(surveyed(reports, rules), Problem::unjudged) == "node3");
  rules.floors = {{"*/serial/*", 1, {}}};
  CHECK(surveyed(reports, rules).exit_code == ExitCode::ok);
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
        healthy(2 + static_cast<int>(seed % 4), 12, seed, seed % 8 < 4 ? 0.02 : 0.1, 20);
    accused += named(surveyed(reports), Problem::slow).empty() ? 0 : 1;
  }
  CHECK(accused <= 2);
  CHECK(named(surveyed(healthy(500, 10, 1, 0.02, 20)), Problem::slow) == "");
}

TEST_CASE("healthy fleets on quiet nodes seldom fail in any way") {
  int failed = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto reports = healthy(2 + static_cast<int>(seed % 8), 12, seed);
    failed += surveyed(reports).exit_code == ExitCode::ok ? 0 : 1;
  }
  CHECK(failed <= test::most_events(false_alarm_rate, 200));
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

TEST_CASE(
    "a slow minority does not hide itself, and a far faster member leaves the rest in doubt") {
  auto reports = healthy(12, 6);
  for (const int member : {0, 1, 2}) slow_down(reports[member].results[0], 2);
  for (Result& result : reports[11].results) slow_down(result, 0.5);
  CHECK(named(surveyed(reports), Problem::slow) == "node0, node1, node2");
  CHECK(named(surveyed(reports), Problem::unproven) == "node11");
}

TEST_CASE("a slow half is named, even if it is one of two") {
  for (const int members : {2, 4, 10}) {
    auto reports = healthy(members, 1);
    for (int member = 1; member < members; member += 2) slow_down(reports[member].results[0], 10);
    const Fleet fleet = surveyed(reports);
    CHECK(fleet.exit_code == ExitCode::regression);
    for (int member = 0; member < members; ++member) {
      CHECK(fleet.members[member].has(Problem::slow) == (member % 2 == 1));
    }
  }
}

TEST_CASE("of two lone times, only one that is twice the other fails, and nothing is proven") {
  const auto verdict = [](double seconds) {
    return surveyed({report({timed(fleet_case(0), {1})}, "a"),
                     report({timed(fleet_case(0), {seconds})}, "b")})
        .exit_code;
  };
  CHECK(verdict(1.9) == ExitCode::ok);
  CHECK(verdict(2) == ExitCode::incomplete);
}

TEST_CASE("a report that is much older than the newest is stale, unless that is allowed") {
  auto reports = healthy(3, 1);
  reports[0].context.date = "2024-03-01T03:00:00Z";
  reports[1].context.date = "2024-03-02T01:00:00Z";
  reports[2].context.date = "2024-03-02T03:00:00Z";
  CHECK(named(surveyed(reports), Problem::stale) == "node0");
  CHECK(surveyed(reports, {{}, 0.1, {}, 24 * 3600}).exit_code == ExitCode::ok);
}

TEST_CASE("a fleet meets the floors that it gives, whatever its ids and however skewed its times") {
  const Result skewed = timed("skew/serial/f32/8/plain", {1, 1, 1, 1, 30});
  Result unchecked = timed("Copy<int*>/serial/f32/8/plain", {1});
  unchecked.status = Status::unchecked;
  unchecked.inputs = "mesh";
  const Report made =
      report({skewed, unchecked, timed("Copy<int**>/serial/f32/8/plain", {10}),
              timed("sum/serial/f32/8/plain", {1}), timed("Sum/serial/f32/8/plain", {10})});
  FleetSurvey survey({});
  survey.add("node.json", made);
  const auto floors = parse_expectations(to_json(survey.floors_reached(), ""), "floors");
  CHECK(floors.size() == 5);
  CHECK(surveyed({made}, {{}, 0.1, floors}).exit_code == ExitCode::ok);
}

TEST_CASE(
    "a member with one round as quick as its peers' is not proven slow, and passes only if it is "
    "near") {
  auto reports = healthy(10, 3);
  reports[0].results[0] = made_up::timed(fleet_case(0), {3e-3, 3e-3, 1e-3, 3e-3, 3e-3});
  CHECK(named(surveyed(reports), Problem::slow) == "");
  CHECK(named(surveyed(reports), Problem::unproven) == "node0");
  CHECK(surveyed(reports, {{}, 3, {}}).exit_code == ExitCode::ok);
  reports[0].results[0] = made_up::timed(fleet_case(0), {1.3e-3, 1.3e-3, 1e-3, 1.3e-3, 1.3e-3});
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

TEST_CASE("one member is too few to compare, and the verdict says so") {
  const Fleet fleet = surveyed(healthy(1, 3));
  CHECK(fleet.summary == "Read 1 report: none wrong. Speeds were not compared.");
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
  FleetRules rules = mixed_rules;
  rules.floors = {{"*/cuda/*", 5e8, {}}};
  CHECK(surveyed(reports, rules).exit_code == ExitCode::ok);
  CHECK(named(surveyed(reports, {{}, 0.1, {{"*/cuda/*", 2e9, {}}}}), Problem::below_floor) ==
        "node2");
  CHECK(surveyed(reports, {{}, 0.1, {{"*/hip/*", 1, {}}}}).exit_code == ExitCode::incomplete);
}

}  // namespace
}  // namespace gpukit
