// Which cases are rivals, and when one of them may be called the fastest.
#include "driver/judge/rivals.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "made_up.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

Result steady(const std::string& tail, double seconds) {
  return made_up::timed("my.stencil/serial/f32/64/" + tail,
                        {0.99 * seconds, seconds, seconds, seconds, 1.01 * seconds});
}

Report with_tuning(std::vector<Result> results) {
  Report report = made_up::report(std::move(results));
  report.context.tuning_params["my.stencil"] = {"tile"};
  return report;
}

struct Tally {
  int winners = 0;
  int first_wins = 0;
  int clear_speedups = 0;  ///< Trials with any.
};

enum class NoiseKind { normal, heavy, bursts, unequal };

/// Rivals of equal speed, but that the first takes `first_time` of it. Rounds differ by about 3%.
Tally simulated(int trials, int rivals, int rounds, NoiseKind kind, double first_time) {
  test::Noise noise(1000 * rivals + rounds);
  std::vector<Result> results;
  results.reserve(rivals);
  for (int i = 0; i < rivals; ++i) results.push_back(steady("v" + std::to_string(i), 1));
  Report report = made_up::report(results);
  Tally tally;
  for (int trial = 0; trial < trials; ++trial) {
    for (int i = 0; i < rivals; ++i) {
      std::vector<Round> times(rounds);
      for (Round& round : times) {
        double error = 0.03 * (kind == NoiseKind::heavy ? noise.heavy_tailed() : noise.normal());
        if (kind == NoiseKind::bursts) error += noise.burst(0.1);
        if (kind == NoiseKind::unequal && i == 0) error *= 6;
        round.samples_s = {std::exp(error) * (i == 0 ? first_time : 1)};
      }
      report.results[i].timing = summarize_rounds(std::move(times));
    }
    const Rivals found = find_rivals(report).at(0);
    const bool has_winner = found.fastest.size() == 1;
    tally.winners += has_winner ? 1 : 0;
    tally.first_wins += has_winner && found.fastest[0] == report.results.data() ? 1 : 0;
    const auto is_clear = [](const Rival& rival) { return rival.speedup_is_clear; };
    tally.clear_speedups += std::any_of(found.all.begin(), found.all.end(), is_clear) ? 1 : 0;
  }
  return tally;
}

TEST_CASE("equal rivals seldom have a winner or a clear speed-up, however many and however noisy") {
  for (const NoiseKind kind :
       {NoiseKind::normal, NoiseKind::heavy, NoiseKind::bursts, NoiseKind::unequal}) {
    for (const int rivals : {2, 8}) {
      for (const int rounds : {3, 5, 12}) {
        const int trials = rivals == 2 && kind == NoiseKind::unequal ? 2000 : 200;
        const Tally tally = simulated(trials, rivals, rounds, kind, 1);
        INFO("noise ", static_cast<int>(kind), ", rivals ", rivals, ", rounds ", rounds);
        CHECK(tally.winners <= test::most_events(false_winner_rate, trials));
        CHECK(tally.clear_speedups <= test::most_events(false_winner_rate, trials));
      }
    }
  }
}

TEST_CASE("a rival that is a quarter ahead of seven others nearly always wins in five rounds") {
  const Tally tally = simulated(200, 8, 5, NoiseKind::normal, 0.75);
  CHECK(tally.first_wins >= 180);
  CHECK(tally.first_wins == tally.winners);
}

TEST_CASE("two rounds name no winner, and nor does a lead of under 1% in every round") {
  const std::string id = "my.stencil/serial/f32/64/";
  for (const Report& report :
       {made_up::report({made_up::timed(id + "a", {1, 1}), made_up::timed(id + "b", {9, 9})}),
        made_up::report({made_up::timed(id + "a", {1, 1, 1}),
                         made_up::timed(id + "b", {1.005, 1.005, 1.005})})}) {
    CHECK(find_rivals(report).at(0).fastest.size() == 2);
  }
}

TEST_CASE(
    "speed-ups are over plain wherever it ran, and else over the first variant that was timed") {
  Report report = with_tuning({made_up::untimed("my.stencil/serial/f32/64/broken", Status::wrong),
                               steady("flat", 4), steady("tiled/tile=8", 1), steady("plain", 8)});
  CHECK(find_rivals(report).at(0).all.at(3).speedup == 8);
  report.results.back() = made_up::untimed(report.results.back().spec.id, Status::crashed);
  CHECK_FALSE(find_rivals(report).at(0).all.at(3).speedup);
  report.results.pop_back();
  const Rivals rivals = find_rivals(report).at(0);
  CHECK(rivals.all.at(2).speedup == 4);
  CHECK(rivals.fastest == std::vector<const Result*>{&report.results[2]});
}

TEST_CASE("cases that do different work are no rivals") {
  CHECK(find_rivals(with_tuning({steady("a/tile=1", 1), steady("a/tile=2", 2)})).size() == 1);
  CHECK(find_rivals(with_tuning({steady("a/dim=0", 1), steady("a/dim=1", 2)})).size() == 2);
  CHECK(find_rivals(with_tuning({steady("a", 1), steady("b/layout=pitched", 2)})).size() == 2);
  Report report = with_tuning({steady("a", 1), steady("b", 2)});
  report.results[1].spec.threads = 2;
  CHECK(find_rivals(report).size() == 2);
  for (const auto work : {&Result::bytes, &Result::flops}) {
    report = with_tuning({steady("a/tile=1", 1), steady("a/tile=2", 2)});
    report.results[1].*work = 7;
    CHECK(find_rivals(report).size() == 2);
  }
}

}  // namespace
}  // namespace gpukit
