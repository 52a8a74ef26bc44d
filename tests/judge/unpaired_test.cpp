// The statistics of `compare`, on simulated runs that drift apart.
#include "driver/judge/unpaired.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <deque>
#include <map>

#include "driver/judge/stored.hpp"
#include "driver/judge/verdict.hpp"
#include "made_up.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

struct MadeUpRuns {
  double drift = 0.04;  ///< Between runs, which no number of rounds averages out.
  int earlier = 0;
  int rounds = 10;
  double ratio = 1;  ///< Of the first case.
};

Result result_of(const std::vector<double>& rounds) {
  return made_up::timed("case/serial/f32/8/plain", rounds);
}

double best_of(const std::vector<double>& rounds) { return best_time(result_of(rounds)); }

/// A case whose rounds are one sample each.
struct TwoRuns {
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> earlier = {};
  double threshold = default_threshold;
};

std::vector<ComparedCase> judge_all(const std::vector<TwoRuns>& all, double drift = 0.25) {
  std::deque<Result> results;
  std::vector<UnpairedCase> cases;
  cases.reserve(all.size());
  for (const TwoRuns& runs : all) {
    cases.push_back({&results.emplace_back(result_of(runs.before)),
                     &results.emplace_back(result_of(runs.after)), runs.threshold, runs.earlier});
  }
  return judge_unpaired(cases, drift);
}

Verdict verdict_of(const TwoRuns& runs, double drift = 0.25) {
  return judge_all({runs}, drift).front().verdict;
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
  std::vector<TwoRuns> cases(20);
  for (TwoRuns& one : cases) {
    one = {run(1), run(&one == cases.data() ? runs.ratio : 1)};
    for (int i = 0; i < runs.earlier; ++i) one.earlier.push_back(best_of(run(1)));
  }
  return judge_all(cases, StoredRules().assumed_drift);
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
  CHECK(failing_jobs({.earlier = 2, .rounds = 1, .ratio = 5}, 100) >= 80);
}

TEST_CASE("a busy spell over most of one run proves no change in the code") {
  for (const TwoRuns& runs :
       {TwoRuns{busy_run(1, 1), busy_run(1, 1.7)}, TwoRuns{busy_run(1, 1.7), busy_run(1, 1)}}) {
    const ComparedCase judged = judge_all({runs}).front();
    CHECK(judged.verdict == Verdict::inconclusive);
    CHECK(judged.best_ratio == 1);
    CHECK(judged.message == "the best time moved by only +0%, and can drift 25%");
  }
}

TEST_CASE("neither a loose threshold nor a long history turns a busy spell into a slowdown") {
  for (const double threshold : {0.05, 0.25, 0.3}) {
    for (const std::size_t earlier : {0U, 1U, 30U}) {
      CHECK(verdict_of({busy_run(1, 1), busy_run(1, 1.7), std::vector(earlier, 1.0), threshold}) ==
            Verdict::inconclusive);
    }
  }
}

TEST_CASE("history measures the drift of best times, and one slow run in it hides nothing") {
  TwoRuns runs{busy_run(1, 1.2), busy_run(1.12, 1.4), std::vector(12, 1.0)};
  runs.earlier[3] = 6;
  CHECK(verdict_of(runs) == Verdict::slower);
  runs.earlier[6] = runs.earlier[9] = 1.17;
  CHECK(verdict_of(runs) == Verdict::inconclusive);
}

TEST_CASE("one lucky process does not set the best time") {
  CHECK(best_of({3, 1, 4, 2}) == 2);
  CHECK(best_of({3}) == 3);
}

TEST_CASE("a busy old run does not hide a slowdown") {
  CHECK(verdict_of({busy_run(1, 1.3), busy_run(1.5, 1.5)}) == Verdict::slower);
  CHECK(verdict_of({busy_run(1, 1.5), busy_run(1.5, 1.5)}) == Verdict::inconclusive);
  CHECK(verdict_of({busy_run(1, 2), busy_run(1.5, 1.5)}) == Verdict::inconclusive);
}

TEST_CASE("a median that moves further than a busy spell could is enough, at any drift") {
  for (const double drift : {0.01, 0.05, 0.051, 0.25}) {
    const double busy = std::pow(1 + drift, busy_drifts);
    CHECK(verdict_of({busy_run(1, 1), busy_run(1, 1.03 * busy)}, drift) == Verdict::slower);
    CHECK(verdict_of({busy_run(1, 1), busy_run(1, 0.99 * busy)}, drift) != Verdict::slower);
  }
}

/// The cases, of twenty that were timed once in each run, that are judged slower. The last had a
/// blip in an earlier run.
std::vector<int> slower_alone(const std::map<int, double>& ratios) {
  test::Noise noise(7);
  const auto time = [&] { return std::exp(0.01 * noise.normal()); };
  std::vector<TwoRuns> cases(20);
  for (int i = 0; i < 20; ++i) {
    cases[i] = {{time()}, {time() * (ratios.contains(i) ? ratios.at(i) : 1)}};
    for (int run = 0; run < 10; ++run) cases[i].earlier.push_back(time());
  }
  cases.back().earlier[4] = 1.5;
  std::vector<int> slower;
  const std::vector<ComparedCase> verdicts = judge_all(cases);
  for (int i = 0; i < 20; ++i) {
    if (verdicts[i].verdict == Verdict::slower) slower.push_back(i);
  }
  return slower;
}

TEST_CASE("one slow time is a slowdown if it is beyond any busy spell, or has company") {
  CHECK(slower_alone({}).empty());
  CHECK(slower_alone({{3, 1.8}}).empty());
  CHECK(slower_alone({{3, 5}, {19, 5}}) == std::vector{3, 19});
  CHECK(slower_alone({{3, 1.4}, {7, 1.5}, {11, 0.6}}) == std::vector{3, 7});
}

}  // namespace
}  // namespace gpukit
