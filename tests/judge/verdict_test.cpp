// The rule for one case, and the gate over all of them.
#include "driver/judge/verdict.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "driver/judge/caveats.hpp"
#include "driver/judge/gate.hpp"
#include "driver/judge/thresholds.hpp"

namespace gpukit {
namespace {

ComparedCase judged(double ratio, double standard_error, const Bar& bar = {}) {
  return judge_change("timed", {std::log(ratio), standard_error, 20}, bar);
}

Result result_with(Status status, int revision = 1) {
  Result result;
  result.spec.id = "other";
  result.status = status;
  result.revision = revision;
  return result;
}

Comparison gate_of(const std::vector<ComparedCase>& cases, GatePolicy policy = {}) {
  Gate gate(policy);
  for (const ComparedCase& entry : cases) gate.add(entry);
  return std::move(gate).conclude();
}

/// A gate over one slower case and one that cannot be compared.
Comparison gate_with(const Result* old_result, const Result* new_result, GatePolicy policy = {}) {
  Gate gate(policy);
  CHECK_FALSE(gate.admit(old_result, new_result));
  gate.add(judged(2, 0.01));
  return std::move(gate).conclude();
}

TEST_CASE("slower needs both significance and a change above the threshold") {
  CHECK(judged(1.10, 0.01).verdict == Verdict::slower);
  CHECK(judged(1.10, 0.10).verdict == Verdict::inconclusive);
  CHECK(judged(1.04, 0.001).verdict == Verdict::same);
  CHECK(judged(1.04, 0.001, {.threshold = 0.03}).verdict == Verdict::slower);
  CHECK(judged(1 / 1.10, 0.01).verdict == Verdict::faster);
}

TEST_CASE("significance is corrected for the number of cases") {
  CHECK(judged(1.10, 0.03, {.cases = 1}).verdict == Verdict::slower);
  const ComparedCase among_many = judged(1.10, 0.03, {.cases = 20});
  CHECK(among_many.verdict == Verdict::inconclusive);
  CHECK(among_many.message == "not significant among 20 cases");
  CHECK(*among_many.detectable_change > 0.10);
}

TEST_CASE("same needs the whole interval inside the threshold") {
  CHECK(judged(1.0, 0.02).verdict == Verdict::same);
  CHECK(judged(1.02, 0.02).verdict == Verdict::inconclusive);
  CHECK(judged(0.98, 0.02).verdict == Verdict::inconclusive);
}

TEST_CASE("figures stay finite however wide the interval") {
  const ComparedCase wild = judge_change("wild", {0, 5, 1}, {.cases = 100'000});
  CHECK(std::isfinite(*wild.detectable_change));
  CHECK(*wild.ci_low > 0);
}

TEST_CASE("the last glob that matches gives the threshold") {
  const Thresholds thresholds{0.05, {{"alloc.*", 0.2}, {"*/cuda/*", 0.1}}};
  CHECK(threshold_of(thresholds, "fill.value/serial/f32") == 0.05);
  CHECK(threshold_of(thresholds, "alloc.ones/serial/f32") == 0.2);
  CHECK(threshold_of(thresholds, "alloc.ones/cuda/f32") == 0.1);
  CHECK(unused_globs(thresholds, {"alloc.ones/serial/f32"}) ==
        std::vector<std::string>{"*/cuda/*"});
}

TEST_CASE("an inconclusive case fails only on request, and a speed-up never") {
  const GatePolicy strict{.fail_inconclusive = true};
  CHECK(gate_of({judged(1, 0.1)}).exit_code == ExitCode::ok);
  CHECK(gate_of({judged(1, 0.1), judged(1, 0)}).verdict == Verdict::inconclusive);
  CHECK(gate_of({judged(1, 0.1)}, strict).exit_code == ExitCode::regression);
  CHECK(gate_of({judged(0.5, 0.01), judged(0.8, 0.1)}, strict).exit_code == ExitCode::ok);
}

TEST_CASE(
    "a case that is half as slow again does not pass unproven, unless its threshold allows it") {
  CHECK(gate_of({judged(1.49, 1)}).exit_code == ExitCode::ok);
  CHECK(gate_of({judged(1.5, 1)}).exit_code == ExitCode::incomplete);
  CHECK(gate_of({judged(1.5, 1, {.threshold = 0.6})}).exit_code == ExitCode::ok);
  CHECK(gate_of({judged(1.5, 1), judged(1.2, 0.01)}).exit_code == ExitCode::regression);
  ComparedCase by_mean = judged(1, 0.001);
  by_mean.mean_ratio = 1.9;
  CHECK(gate_of({by_mean}).exit_code == ExitCode::incomplete);
  CHECK(gate_of({by_mean}).verdict == Verdict::inconclusive);
  by_mean.rounds = 1;
  CHECK(gate_of({by_mean}).exit_code == ExitCode::ok);
  by_mean.mean_ratio = 2;
  CHECK(gate_of({by_mean}).exit_code == ExitCode::incomplete);
}

TEST_CASE("a gate over nothing, or over a case with no interval, is incomplete") {
  CHECK(gate_of({}, {.excuses = {.missing = true}}).exit_code == ExitCode::incomplete);
  CHECK(gate_of({}).verdict == Verdict::failed);
  CHECK(gate_of({judged(1, 0), ComparedCase()}).exit_code == ExitCode::incomplete);
}

TEST_CASE("a failure on either side outranks a regression") {
  const Result passed = result_with(Status::passed);
  for (const Status status : {Status::wrong, Status::error, Status::crashed, Status::timed_out}) {
    const Result bad = result_with(status);
    for (const Comparison& comparison :
         {gate_with(&passed, &bad), gate_with(&bad, &passed), gate_with(nullptr, &bad),
          gate_with(&bad, nullptr, {.excuses = {.missing = true}})}) {
      CHECK(comparison.verdict == Verdict::failed);
      CHECK(comparison.exit_code ==
            (status == Status::wrong ? ExitCode::wrong : ExitCode::incomplete));
    }
  }
}

TEST_CASE("a case that the new side dropped or no longer supports is missing") {
  const Result passed = result_with(Status::passed);
  const Result unsupported = result_with(Status::unsupported);
  CHECK(gate_with(&passed, nullptr).verdict == Verdict::missing);
  CHECK(gate_with(&passed, &unsupported).exit_code == ExitCode::incomplete);
  CHECK(gate_with(&passed, nullptr, {.excuses = {.missing = true}}).exit_code ==
        ExitCode::regression);
  CHECK(gate_with(&unsupported, &unsupported).cases.size() == 1);
}

TEST_CASE("a case that is new, or has a new revision, is not compared") {
  const Result first = result_with(Status::passed);
  const Result second = result_with(Status::passed, 2);
  for (const Comparison& comparison : {gate_with(nullptr, &first), gate_with(&first, &second)}) {
    CHECK(comparison.cases.front().verdict == Verdict::added);
    CHECK_FALSE(comparison.cases.front().fails_gate);
    CHECK_FALSE(comparison.cases.front().ratio.has_value());
  }
}

/// Beside a case that stayed the same.
Comparison gate_with(const Result& before, const Result& after, GatePolicy policy) {
  Gate gate(policy);
  gate.add(judged(1, 0.001));
  gate.admit(&before, &after);
  return std::move(gate).conclude();
}

TEST_CASE("with only new failures, what the old side failed passes, and is fixed if it is right") {
  const auto check = [](Status before, Status after, Verdict verdict, ExitCode code) {
    const Comparison comparison =
        gate_with(result_with(before), result_with(after), {.only_new_failures = true});
    CHECK(comparison.cases.front().verdict == verdict);
    CHECK(comparison.exit_code == code);
  };
  using enum Status;
  check(wrong, passed, Verdict::fixed, ExitCode::ok);
  check(crashed, unchecked, Verdict::fixed, ExitCode::ok);
  check(wrong, unchecked, Verdict::failed, ExitCode::incomplete);
  check(wrong, wrong, Verdict::failed, ExitCode::ok);
  check(timed_out, unsupported, Verdict::failed, ExitCode::ok);
  check(crashed, wrong, Verdict::failed, ExitCode::wrong);
  check(passed, wrong, Verdict::failed, ExitCode::wrong);
  check(unsupported, crashed, Verdict::failed, ExitCode::incomplete);
}

TEST_CASE("a bisection blames only what is slower or newly wrong, and clears only what is known") {
  const auto code_of = [](Status before, Status after, int revision = 1) {
    return bisect_exit_code(gate_with(result_with(before), result_with(after, revision), {}));
  };
  using enum Status;
  CHECK(code_of(passed, wrong) == ExitCode::regression);
  CHECK(code_of(wrong, wrong) == bisect_cannot_tell);
  CHECK(code_of(wrong, passed) == bisect_cannot_tell);
  CHECK(code_of(passed, crashed) == bisect_cannot_tell);
  CHECK(code_of(passed, passed, 2) == bisect_cannot_tell);
  const GatePolicy lenient{.excuses = {.missing = true}, .only_new_failures = true};
  for (const auto& [before, after] :
       {std::pair(crashed, passed), {wrong, wrong}, {passed, unsupported}}) {
    CHECK(bisect_exit_code(gate_with(result_with(before), result_with(after), lenient)) ==
          bisect_cannot_tell);
  }
  CHECK(code_of(unsupported, passed) == ExitCode::ok);
  CHECK(bisect_exit_code(gate_of({judged(1.04, 0.05), judged(1.5, 0.01)})) == ExitCode::regression);
  CHECK(bisect_exit_code(gate_of({judged(1.04, 0.05)})) == bisect_cannot_tell);
  CHECK(bisect_exit_code(gate_of({judged(0.9, 0.05)})) == ExitCode::ok);
}

TEST_CASE("placement is offered as a cause only of a change, and only for a side that allows it") {
  Context stable;
  stable.workers.emplace_back().stable_layout = true;
  Context mixed = stable;
  mixed.workers.emplace_back();
  const Comparison slower = gate_of({judged(1.5, 0.01)});
  CHECK(layout_caveat(slower, stable, stable).empty());
  CHECK(layout_caveat(gate_of({judged(1, 0.001)}), mixed, mixed).empty());
  CHECK(layout_caveat(slower, mixed, stable).find("the old side") != std::string::npos);
  CHECK(layout_caveat(slower, stable, {}).find("the new side") != std::string::npos);
}

}  // namespace
}  // namespace gpukit
