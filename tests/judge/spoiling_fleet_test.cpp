// Spoilt data never passes `fleet` or `run --expect`, and worse data never passes where bad failed.
#include <doctest/doctest.h>

#include <functional>

#include "driver/judge/run_verdict.hpp"
#include "made_up_fleet.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

using namespace made_up;

/// Spoils a report, in the case that it is given where one is enough.
using Spoil = std::function<void(Report&, Result&)>;

Spoil in_every_case(const std::function<void(Result&)>& spoil) {
  return [spoil](Report& report, Result&) {
    for (Result& result : report.results) spoil(result);
  };
}

Spoil ending_as(Status status) {
  return [status](Report&, Result& result) { result = untimed(result.spec.id, status); };
}

/// Each way to be slower by a factor, in the median or only in the mean.
std::map<std::string, Spoil> slowdowns(double factor) {
  const auto retimed = [](const std::function<void(std::vector<Round>&)>& change) -> Spoil {
    return [change](Report&, Result& result) {
      std::vector<Round> rounds = result.timing->rounds;
      change(rounds);
      result.timing = summarize_rounds(rounds);
      result.bytes_per_second = 1e6 / result.timing->median_s;
    };
  };
  const auto scale = [factor](std::vector<Round>& rounds) {
    for (Round& round : rounds) round.samples_s[0] *= factor;
  };
  return {{"slow in one case", retimed(scale)},
          {"slow in all",
           [=](Report& report, Result&) {
             for (Result& result : report.results) retimed(scale)(report, result);
           }},
          {"slow in one round", retimed([factor](std::vector<Round>& rounds) {
             rounds[0].samples_s[0] *= 1 + (factor - 1) * static_cast<double>(rounds.size());
           })},
          {"slow in every third call", retimed([factor](std::vector<Round>& rounds) {
             for (Round& round : rounds) {
               const double time = round.samples_s[0];
               round.samples_s = {time, time, time * (3 * factor - 2)};
             }
           })}};
}

/// What shows in a report by itself, or against floors.
std::map<std::string, Spoil> spoils_of_a_run() {
  std::map<std::string, Spoil> spoils = {
      {"wrong", ending_as(Status::wrong)},
      {"crashed", ending_as(Status::crashed)},
      {"timed out", ending_as(Status::timed_out)},
      {"unsupported", ending_as(Status::unsupported)},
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
      {"untimed in all", in_every_case(drop_timing)},
      {"unchecked in one case", [](Report&, Result& result) { result.status = Status::unchecked; }},
      {"unchecked in all",
       in_every_case([](Result& result) { result.status = Status::unchecked; })},
      {"other inputs", [](Report&, Result& result) { result.inputs = "another mesh"; }},
      {"other cases", in_every_case([](Result& result) { result.spec.id += "/threads=1"; })}};
  spoils.merge(slowdowns(2));
  return spoils;
}

std::map<std::string, Spoil> spoils_of_a_member() {
  std::map<std::string, Spoil> spoils = {
      {"stale", [](Report& report, Result&) { report.context.date = "2024-03-01T03:00:00Z"; }},
      {"undated", [](Report& report, Result&) { report.context.date.clear(); }},
      {"one other revision", [](Report&, Result& result) { result.revision = 2; }},
      {"other revisions", in_every_case([](Result& result) { result.revision = 2; })},
      {"cold caches", [](Report& report, Result&) { report.context.cache = CacheMode::cold; }},
      {"other threads",
       [](Report& report, Result&) { report.context.workers[0].backends[0].concurrency = 16; }}};
  spoils.merge(spoils_of_a_run());
  return spoils;
}

/// Members of one kind come first. Every other seed adds two of another, and every third has GPUs.
std::vector<Report> seeded_fleet(unsigned seed, int first_kind) {
  auto reports =
      healthy(first_kind + (seed % 2 == 0 ? 0 : 2), 1 + static_cast<int>(seed % 5), seed, 0.01);
  for (int member = 0; member < std::ssize(reports); ++member) {
    Report& report = reports[member];
    report.context.date = "2024-03-02T03:00:00Z";
    if (member >= first_kind) report.context.cpu = "Second CPU";
    for (Result& result : report.results) result.inputs = "mesh";
    add_backend(report, "serial");
    if (seed % 3 == 0) add_backend(report, "cuda", "Some GPU");
  }
  return reports;
}

using Judge = std::function<ExitCode(const Spoil&)>;

void check_properties(const Judge& judge, const std::map<std::string, Spoil>& spoils) {
  REQUIRE(judge([](Report&, Result&) {}) == ExitCode::ok);
  for (const auto& spoil : spoils) {
    CAPTURE(spoil.first);
    CHECK(judge(spoil.second) != ExitCode::ok);
  }
  std::set<std::string> failed;
  for (const double factor : {1.05, 1.1, 1.15, 1.2, 1.3, 1.4, 1.5, 1.7, 3.0, 10.0, 1000.0}) {
    for (const auto& slowdown : slowdowns(factor)) {
      CAPTURE(slowdown.first);
      CAPTURE(factor);
      const bool fails = judge(slowdown.second) != ExitCode::ok;
      CHECK((fails || !failed.contains(slowdown.first)));
      if (fails) failed.insert(slowdown.first);
    }
  }
  CHECK(failed.size() == slowdowns(1).size());
}

TEST_CASE("a fleet fails however some of one kind are spoilt, be they one or all but one") {
  int false_alarms = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const int first_kind = 2 + static_cast<int>(random() % 5);
    const std::vector<Report> reports = seeded_fleet(seed, first_kind);
    if (surveyed(reports).exit_code != ExitCode::ok) {
      ++false_alarms;
      continue;
    }
    const std::size_t victims = 1 + random() % (first_kind - 1);
    const std::size_t index = random() % reports[0].results.size();
    CAPTURE(seed);
    check_properties(
        [&](const Spoil& spoil) {
          std::vector<Report> spoilt = reports;
          for (std::size_t i = 0; i < victims; ++i) spoil(spoilt[i], spoilt[i].results[index]);
          return surveyed(spoilt).exit_code;
        },
        spoils_of_a_member());
    const FleetRules all_expected{static_cast<int>(reports.size()), 0.1, {}};
    CHECK(surveyed({reports.begin() + 1, reports.end()}, all_expected).exit_code != ExitCode::ok);
  }
  CHECK(false_alarms <= test::most_events(false_alarm_rate, 60));
}

TEST_CASE("one spoilt member is itself named, also where it has become a kind of its own") {
  std::map<std::string, Spoil> spoils = spoils_of_a_member();
  spoils["other CPU"] = [](Report& report, Result&) { report.context.cpu = "Other CPU"; };
  spoils["one more backend"] = [](Report& report, Result&) {
    add_backend(report, "hip", "Other GPU");
  };
  for (unsigned seed = 0; seed < 24; ++seed) {
    for (const auto& spoil : spoils) {
      std::vector<Report> reports = seeded_fleet(seed, 3);
      Report& victim = reports[seed % 3];
      spoil.second(victim, victim.results[seed % victim.results.size()]);
      CAPTURE(seed);
      CAPTURE(spoil.first);
      CHECK(exit_code_of(surveyed(reports).members[seed % 3].findings) != ExitCode::ok);
    }
  }
}

TEST_CASE("a run fails the floors of its healthy self however it is spoilt") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Report good = seeded_fleet(seed, 1).front();
    FleetSurvey survey({});
    survey.add("good.json", good);
    const std::vector<Floor> floors = survey.floors_reached();
    CAPTURE(seed);
    check_properties(
        [&](const Spoil& spoil) {
          Report run = good;
          spoil(run, run.results[seed % run.results.size()]);
          run.missed_expectations = check_expectations(run.results, floors);
          return exit_code_of(run);
        },
        spoils_of_a_run());
  }
}

}  // namespace
}  // namespace gpukit
