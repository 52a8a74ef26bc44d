// Floors, and the verdict of a whole run.
#include "driver/judge/expectations.hpp"

#include <doctest/doctest.h>

#include "driver/judge/run_verdict.hpp"
#include "made_up.hpp"

namespace gpukit {
namespace {

/// Of a run that is otherwise sound.
ExitCode exit_code_of(const std::vector<MissedExpectation>& missed) {
  Report report = made_up::report({made_up::timed("other/serial/f32/8/plain", {1})});
  report.missed_expectations = missed;
  return gpukit::exit_code_of(report);
}

const std::string sum_id = "reduce.sum/openmp/f32/1024/tuned";

/// At 10 GB/s.
Result measured_sum() { return made_up::timed(sum_id, {1e-4}); }

TEST_CASE("a floor is met at its own figure and missed below it") {
  CHECK(check_expectations({measured_sum()}, {{"reduce.*", 1e10, {}}}).empty());
  const auto missed = check_expectations({measured_sum()}, {{"reduce.*", 1.000001e10, {}}});
  REQUIRE(missed.size() == 1);
  CHECK(missed[0].case_id == sum_id);
  CHECK(missed[0].message ==
        "Its bandwidth is 10 GB/s, under the floor of 10.00001 GB/s for 'reduce.*'.");
  CHECK(exit_code_of(missed) == ExitCode::regression);
}

TEST_CASE("every floor that matches holds, in both of its figures") {
  Result result = measured_sum();
  result.ceiling_fraction = 0.5;
  CHECK(check_expectations({result}, {{"*", 2e10, 0.8}, {"*/tuned", {}, 0.6}, {"*", 1e9, 0.4}})
            .size() == 3);
}

TEST_CASE("ten thousand floors over as many cases each find their own") {
  std::vector<Result> results(10'000, measured_sum());
  std::vector<Floor> floors;
  for (Result& result : results) {
    const std::string shape = std::to_string(floors.size());
    result.spec.id = "reduce.sum/openmp/f32/" + shape + "/tuned";
    floors.push_back({"*/" + shape + "/*", shape == "777" ? 2e10 : 1e9, {}});
  }
  const auto missed = check_expectations(results, floors);
  REQUIRE(missed.size() == 1);
  CHECK(missed[0].case_id == "reduce.sum/openmp/f32/777/tuned");
}

TEST_CASE("a case that misses many floors is listed under ten") {
  const auto missed = check_expectations({measured_sum()}, std::vector<Floor>(50, {"*", 2e10, {}}));
  CHECK(missed.size() == 10);
  CHECK(exit_code_of(missed) == ExitCode::regression);
}

TEST_CASE("a floor that cannot be checked is never met") {
  const auto verdict = [](const Result& result, const Floor& floor) {
    return exit_code_of(check_expectations({result}, {floor}));
  };
  CHECK(verdict(measured_sum(), {"*/cuda/*", 1, {}}) == ExitCode::incomplete);
  CHECK(verdict(measured_sum(), {"*", {}, 0.1}) == ExitCode::incomplete);
  CHECK(verdict(made_up::untimed(sum_id, Status::passed), {"*", 1, {}}) == ExitCode::incomplete);
  CHECK(verdict(made_up::untimed(sum_id, Status::unsupported), {"*", 1, {}}) ==
        ExitCode::incomplete);
}

TEST_CASE("a mean far above the median must meet the floor too, but one stalled sample need not") {
  const auto verdict = [](const std::vector<std::vector<double>>& samples, double floor) {
    Result result = measured_sum();
    std::vector<Round> rounds(samples.size());
    for (std::size_t i = 0; i < rounds.size(); ++i) rounds[i].samples_s = samples[i];
    result.timing = summarize_rounds(rounds);
    return exit_code_of(check_expectations({result}, {{"*", floor, {}}}));
  };
  CHECK(verdict({{1}, {1}, {10}}, 9e9) == ExitCode::incomplete);
  CHECK(verdict({{1}, {1}, {10}}, 2e9) == ExitCode::ok);
  CHECK(verdict({{1, 1, 9}, {1, 1, 9}, {1, 1, 9}}, 9e9) == ExitCode::regression);
  CHECK(verdict({{1, 1, 1}, {1, 1, 99}, {1, 1, 1}}, 9e9) == ExitCode::ok);
}

TEST_CASE("a wide glob passes over the cases that move no bytes") {
  Result launch = made_up::timed("launch.empty/openmp/f32/1/plain", {1e-6});
  launch.bytes_per_second.reset();
  CHECK(check_expectations({launch, measured_sum()}, {{"*", 1e9, {}}}).empty());
  CHECK(check_expectations({launch, measured_sum()}, {{"launch.*", 1e9, {}}}).size() == 1);
}

TEST_CASE("a run's verdict is its gravest ending, and never green on nothing") {
  const auto verdict = [](const std::vector<Status>& statuses) {
    Report report = made_up::report({});
    for (const Status status : statuses) report.results.push_back(made_up::untimed(sum_id, status));
    return exit_code_of(report);
  };
  CHECK(verdict({Status::passed, Status::unsupported}) == ExitCode::ok);
  CHECK(verdict({Status::crashed, Status::wrong}) == ExitCode::wrong);
  CHECK(verdict({Status::passed, Status::timed_out}) == ExitCode::incomplete);
  CHECK(verdict({Status::unsupported}) == ExitCode::incomplete);
  CHECK(verdict({}) == ExitCode::incomplete);
}

TEST_CASE("only selftest wants its planted faults to be wrong") {
  Report report =
      made_up::report({made_up::untimed("fault.nan/serial/f32/8/plain", Status::wrong)});
  CHECK(exit_code_of(report) == ExitCode::wrong);
  report.context.command = CommandKind::selftest;
  CHECK(exit_code_of(report) == ExitCode::ok);
  report.results[0].status = Status::passed;
  CHECK(exit_code_of(report) == ExitCode::wrong);
}

}  // namespace
}  // namespace gpukit
