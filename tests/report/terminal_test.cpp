// What the terminal shows of a run.
#include "driver/report/terminal.hpp"

#include <doctest/doctest.h>

#include "../judge/made_up.hpp"
#include "driver/report/escape.hpp"

namespace gpukit {
namespace {

Result checked_sine(const std::string& variant, double seconds, double ceiling_fraction) {
  Result result = made_up::timed("transform.sin/openmp/f32/65536/" + variant,
                                 {seconds, seconds, seconds, seconds, seconds, 1.02 * seconds});
  result.validation = Validation{65536, 0, 1.5, 5, "ulp", {}};
  result.ceiling_fraction = ceiling_fraction;
  result.cache_level = "L2";
  return result;
}

bool shows(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("tuned stands under its plain twin, with its speed over it") {
  const Report report =
      made_up::report({checked_sine("tuned", 1e-5, 1.4), checked_sine("plain", 8e-5, 0.17)});
  const auto lines = lines_of(terminal_table(report, {false, 100}));
  REQUIRE(lines.size() > 7);
  CHECK(lines[3] == "openmp");
  CHECK(lines[4] ==
        "workload       dtype  shape  variant     time   +/-  GB/s  "
        "ceiling  speedup  err/tol  unit  fits");
  CHECK(lines[5] ==
        "transform.sin  f32    2^16   plain    80.0 us  2.0%  12.5  "
        "    17%             1.5/5  ulp   L2");
  CHECK(lines[6] ==
        "                             tuned    10.0 us  2.0%   100  "
        "  !140%    8.00x    1.5/5  ulp   L2");
  CHECK(lines.back() == "PASSED  2 cases passed.");
  CHECK_FALSE(shows(terminal_table(report, {false, 90}), "unit"));
}

TEST_CASE("cases that differ in an option are no twins") {
  const Report report = made_up::report(
      {checked_sine("plain", 8e-5, 1), checked_sine("tuned/layout=pitched", 1e-5, 1)});
  const std::string text = terminal_table(report, {});
  CHECK(shows(text, "pitched"));
  CHECK_FALSE(shows(text, "8.00x"));
}

TEST_CASE("a slower case keeps its old and new time, however narrow the terminal") {
  Comparison comparison;
  ComparedCase& slower = comparison.cases.emplace_back();
  slower.id = "transform.scale/openmp/f32/250x251/tuned/layout=pitched";
  slower.verdict = Verdict::slower;
  slower.old_median_s = 1e-3;
  slower.new_median_s = 2e-3;
  slower.ratio = slower.ci_low = slower.ci_high = 2;
  CHECK(shows(terminal_table(comparison, {false, 80}), "1.00 ms  2.00 ms   +100%"));
}

TEST_CASE("failures come last, each with its command, and colour only on request") {
  const std::string id = "reduce.sum/serial/f32/8/plain";
  const Report report = made_up::report(
      {made_up::untimed(id, Status::wrong, "index 3"), checked_sine("plain", 1e-5, 1)});
  CHECK(terminal_table(report, {})
            .ends_with("wrong  " + id + "\n    index 3\n    $ worker --case " + id +
                       "\n\nWRONG  1 case passed, 1 case gave a wrong result.\n"));
  CHECK_FALSE(shows(terminal_table(report, {}), "\x1b"));
  CHECK(shows(terminal_table(report, {true, 100}), "\x1b[31mwrong\x1b[0m"));
}

TEST_CASE("thousands of checks are summed up, and one workload's failures do not bury another's") {
  Report report = made_up::report({});
  for (int size = 0; size < 5000; ++size) {
    const std::string id = "fill.value/serial/f32/" + std::to_string(size) + "/plain";
    report.results.push_back(made_up::untimed(id, Status::passed));
  }
  CHECK(lines_of(terminal_table(report, {})).size() < 10);
  for (Result& result : report.results) result.status = Status::wrong;
  report.results.push_back(made_up::untimed("scan.sum/serial/f32/8/plain", Status::crashed));
  const std::string text = terminal_table(report, {});
  CHECK(shows(text, "crashed  scan.sum/serial/f32/8/plain"));
  CHECK(shows(text, "and 4,901 more failures"));
}

TEST_CASE("selftest names the check that caught each fault, and the fault that got through") {
  Result caught = made_up::untimed("fault.overrun/serial/f32/8/plain", Status::wrong);
  caught.validation.emplace().first_mismatch = Mismatch{"canary", 8, "1", "0", 0};
  Report report = made_up::report({caught});
  report.context.command = CommandKind::selftest;
  CHECK(shows(terminal_table(report, {}), "fault.overrun     1/1  canary"));
  CHECK(terminal_table(report, {}).ends_with("PASSED  1 of 1 planted fault caught.\n"));
  report.results.push_back(made_up::untimed("fault.nan/serial/f32/8/plain", Status::passed));
  CHECK(shows(terminal_table(report, {}), "not caught  fault.nan/serial/f32/8/plain"));
}

}  // namespace
}  // namespace gpukit
