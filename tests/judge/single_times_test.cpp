// How `compare` judges runs that timed each case once.
#include "driver/judge/single_times.hpp"

#include <doctest/doctest.h>

#include <map>

#include "noise.hpp"

namespace gpukit {
namespace {

struct SingleRuns {
  std::map<int, double> ratios;  ///< Of the new run, by case.
  double blip = 1;               ///< One case's, in one earlier run.
  double shared = 0;
  double busy = 1;  ///< On every case of the new run.
};

/// The cases, of twenty with ten earlier runs, that are judged slower.
std::vector<int> slower_cases(const SingleRuns& setup) {
  test::Noise noise(7);
  std::vector<double> shared(12);
  for (double& value : shared) value = setup.shared * noise.normal();
  std::vector<SingleTime> cases(20);
  for (int i = 0; i < 20; ++i) {
    const auto time = [&](std::size_t run) {
      return std::exp(shared[run] + 0.01 * noise.normal());
    };
    UnpairedCase& times = cases[i].times;
    for (std::size_t run = 0; run < 10; ++run) {
      cases[i].runs.push_back(run);
      times.earlier_runs.push_back({time(run) * (i == 19 && run == 4 ? setup.blip : 1), 0});
    }
    times.old_best_s = time(10);
    times.new_best_s = time(11) * setup.busy * (setup.ratios.contains(i) ? setup.ratios.at(i) : 1);
    times.old_rounds = {times.old_best_s};
    times.new_rounds = {times.new_best_s};
  }
  std::vector<int> slower;
  const std::vector<ComparedCase> verdicts = judge_single_times(cases, 0.25);
  for (int i = 0; i < 20; ++i) {
    if (verdicts[i].verdict == Verdict::slower) slower.push_back(i);
  }
  return slower;
}

TEST_CASE("one slow time is a slowdown on a machine that has shown no blips, and only there") {
  CHECK(slower_cases({}).empty());
  CHECK(slower_cases({{{3, 1.3}}}) == std::vector{3});
  CHECK(slower_cases({{{3, 1.3}}, 1.5}).empty());
}

TEST_CASE("among blips, cases that slow down alike or speed up show that the code changed") {
  CHECK(slower_cases({{{3, 1.5}, {11, 1.5}}, 1.5}) == std::vector{3, 11});
  CHECK(slower_cases({{{3, 1.5}, {7, 0.7}, {11, 0.6}}, 1.5}) == std::vector{3});
  CHECK(slower_cases({{{3, 1.4}, {4, 2.1}, {5, 1.7}}, 1.5}).empty());
  CHECK(slower_cases({{}, 1.5, 0, 1.4}).empty());
}

TEST_CASE("noise that the cases of a run share does not hide one that is slower") {
  CHECK(slower_cases({{}, 1, 0.1}).empty());
  CHECK(slower_cases({{{3, 1.8}}, 1, 0.1}) == std::vector{3});
}

}  // namespace
}  // namespace gpukit
