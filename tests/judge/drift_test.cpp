// The statistics of `compare`, on simulated runs that drift apart.
#include "driver/judge/drift.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "driver/judge/stored.hpp"
#include "driver/judge/verdict.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

struct MadeUpRuns {
  double drift = 0.04;  ///< Between runs, which no number of rounds averages out.
  int earlier = 0;
  int rounds = 10;
  double ratio = 1;  ///< Of the first case.
};

double best_of(const std::vector<double>& rounds) {
  Result result;
  result.status = Status::passed;
  result.timing.emplace();
  for (const double round : rounds) result.timing->rounds.emplace_back().samples_s = {round};
  return best_time(result);
}

/// A case whose rounds are one sample each.
UnpairedCase case_of(const std::vector<double>& old_rounds, const std::vector<double>& new_rounds) {
  return {"case", 0.05, old_rounds, new_rounds, best_of(old_rounds), best_of(new_rounds)};
}

/// Twenty rounds at `busy_s`, but for two that found the machine quiet.
std::vector<double> busy_run(double quiet_s, double busy_s) {
  std::vector<double> rounds(20, busy_s);
  rounds.front() = rounds.back() = quiet_s;
  return rounds;
}

std::vector<ComparedCase> compare_simulated(const MadeUpRuns& runs, std::uint64_t seed) {
  test::Noise noise(seed);
  const auto run = [&](double ratio) {
    const double level = ratio * std::exp(runs.drift * noise.normal());
    std::vector<double> rounds(static_cast<std::size_t>(runs.rounds));
    for (double& round : rounds) {
      round = level * std::exp(0.015 * noise.heavy_tailed() + noise.burst(0.03));
    }
    return rounds;
  };
  std::vector<UnpairedCase> cases(20);
  for (UnpairedCase& unpaired : cases) {
    const std::vector<double> old_rounds = run(1);
    unpaired = case_of(old_rounds, run(&unpaired == cases.data() ? runs.ratio : 1));
    for (int i = 0; i < runs.earlier; ++i) {
      const std::vector<double> rounds = run(1);
      unpaired.earlier_runs.push_back({median(rounds), best_of(rounds)});
    }
  }
  return judge_unpaired(cases, StoredRules().assumed_drift);
}

int failing_jobs(const MadeUpRuns& runs, int jobs) {
  int count = 0;
  for (std::uint64_t job = 0; job < static_cast<std::uint64_t>(jobs); ++job) {
    const auto verdicts = compare_simulated(runs, job);
    const auto is_slower = [](const auto& entry) { return entry.verdict == Verdict::slower; };
    count += std::any_of(verdicts.begin(), verdicts.end(), is_slower) ? 1 : 0;
  }
  return count;
}

TEST_CASE("compare holds its false alarm rate under the drift that it assumes") {
  for (const int rounds : {3, 5, 10}) {
    CHECK(failing_jobs({.rounds = rounds}, 400) <= test::most_events(false_alarm_rate, 400));
  }
}

TEST_CASE("history keeps compare quiet on a machine that drifts more than is assumed") {
  CHECK(failing_jobs({.drift = 0.15}, 100) > 50);
  for (const int earlier : {1, 2, 8}) {
    CHECK(failing_jobs({.drift = 0.15, .earlier = earlier}, 400) <=
          test::most_events(false_alarm_rate, 400));
  }
}

TEST_CASE("compare finds a 50% slowdown with no history") {
  CHECK(failing_jobs({.rounds = 5, .ratio = 1.5}, 100) >= 90);
  CHECK(failing_jobs({.ratio = 1.5}, 100) >= 95);
}

TEST_CASE("a steady history lets compare find what it would put down to drift") {
  CHECK(failing_jobs({.drift = 0.005, .ratio = 1.15}, 100) == 0);
  CHECK(failing_jobs({.drift = 0.005, .earlier = 8, .ratio = 1.15}, 100) >= 95);
}

TEST_CASE("a single round gives a ratio, but no interval unless there is history") {
  const ComparedCase alone = compare_simulated({.rounds = 1, .ratio = 10}, 1).front();
  CHECK(alone.verdict == Verdict::inconclusive);
  CHECK(*alone.ratio > 5);
  CHECK_FALSE(alone.ci_high.has_value());
  CHECK(failing_jobs({.earlier = 2, .rounds = 1, .ratio = 2}, 100) >= 80);
}

TEST_CASE("a busy spell over most of one run is no change in the code") {
  for (const UnpairedCase& unpaired :
       {case_of(busy_run(1, 1), busy_run(1, 1.7)), case_of(busy_run(1, 1.7), busy_run(1, 1))}) {
    const ComparedCase judged = judge_unpaired({unpaired}, 0.25).front();
    CHECK(judged.verdict == Verdict::inconclusive);
    CHECK(judged.best_ratio == 1);
    CHECK(judged.message == "the best time moved by only +0%, and can drift 25%");
  }
}

TEST_CASE("neither a loose threshold nor a long history turns a busy spell into a slowdown") {
  for (const double threshold : {0.05, 0.25, 0.3}) {
    for (const std::size_t earlier : {0U, 1U, 30U}) {
      UnpairedCase unpaired = case_of(busy_run(1, 1), busy_run(1, 1.7));
      unpaired.threshold = threshold;
      unpaired.earlier_runs.assign(earlier, {1, 1});
      CHECK(judge_unpaired({unpaired}, 0.25).front().verdict == Verdict::inconclusive);
    }
  }
}

TEST_CASE("history measures the drift of best times, and a busy run in it hides nothing") {
  UnpairedCase unpaired = case_of(busy_run(1, 1.2), busy_run(1.12, 1.4));
  unpaired.earlier_runs.assign(8, {1.2, 1});
  unpaired.earlier_runs.push_back({2, 1});
  CHECK(judge_unpaired({unpaired}, 0.25).front().verdict == Verdict::slower);
  unpaired.earlier_runs.push_back({1.2, 1.17});
  CHECK(judge_unpaired({unpaired}, 0.25).front().verdict == Verdict::inconclusive);
}

TEST_CASE("one lucky process does not set the best time") {
  CHECK(best_of({3, 1, 4, 2}) == 2);
  CHECK(best_of({3}) == 3);
}

TEST_CASE("a busy old run does not hide a slowdown") {
  const auto verdict_after = [](double busy_s) {
    return judge_unpaired({case_of(busy_run(1, busy_s), busy_run(1.5, 1.5))}, 0.25).front().verdict;
  };
  CHECK(verdict_after(1.3) == Verdict::slower);
  CHECK(verdict_after(1.5) == Verdict::inconclusive);
  CHECK(verdict_after(2) == Verdict::inconclusive);
}

TEST_CASE("on a machine that does not drift, a slowdown of most rounds is enough") {
  const UnpairedCase unpaired = case_of(busy_run(1, 1), busy_run(1, 1.7));
  CHECK(judge_unpaired({unpaired}, 0.05).front().verdict == Verdict::slower);
}

TEST_CASE("a change that earlier runs have shown is no regression") {
  UnpairedCase unpaired = case_of({1, 1, 1}, {1.5, 1.5, 1.5});
  unpaired.earlier_runs.assign(100, {1, 1});
  CHECK(judge_unpaired({unpaired}, 0.25).front().verdict == Verdict::slower);
  unpaired.earlier_runs.push_back({1.6, 1.6});
  CHECK(judge_unpaired({unpaired}, 0.25).front().verdict == Verdict::inconclusive);
}

}  // namespace
}  // namespace gpukit
