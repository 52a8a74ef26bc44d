// The rule for one case, and the gate over all of them.
#include "gpukit/analysis/verdict.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "gpukit/analysis/gate.hpp"
#include "gpukit/analysis/thresholds.hpp"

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

TEST_CASE("a gate over nothing, or over a case with no interval, is incomplete") {
  CHECK(gate_of({}, {.allow_missing = true}).exit_code == ExitCode::incomplete);
  CHECK(gate_of({}).verdict == Verdict::failed);
  CHECK(gate_of({judged(1, 0), ComparedCase()}).exit_code == ExitCode::incomplete);
}

TEST_CASE("a failure on either side outranks a regression") {
  const Result passed = result_with(Status::passed);
  for (const Status status : {Status::wrong, Status::error, Status::crashed, Status::timed_out}) {
    const Result bad = result_with(status);
    for (const Comparison& comparison :
         {gate_with(&passed, &bad), gate_with(&bad, &passed), gate_with(nullptr, &bad),
          gate_with(&bad, nullptr, {.allow_missing = true})}) {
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
  CHECK(gate_with(&passed, nullptr, {.allow_missing = true}).exit_code == ExitCode::regression);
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

}  // namespace
}  // namespace gpukit
