// What `history` finds and does not find, in seeded series.
#include "driver/judge/history.hpp"

#include <doctest/doctest.h>

#include <functional>

#include "gpukit/io/lists.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

/// The factor on one case's time in one run.
using Plan = std::function<double(int run, int index)>;

struct Simulation {
  int runs = 40;
  int cases = 8;
  double own = 0.02;
  double shared = 0;  ///< Noise that all cases of a run have in common.
  double blips = 0;
  int kinds = 1;  ///< Of hardware, in turns unless `at_random`.
  bool at_random = false;
  int runs_per_commit = 1;
  std::uint64_t seed = 1;
};

History simulate(const Simulation& setup, const Plan& plan, const HistoryRules& rules = {}) {
  test::Noise noise(setup.seed);
  Archive archive;
  Report report;
  report.complete = true;
  report.results.resize(setup.cases);
  for (int run = 0; run < setup.runs; ++run) {
    const double draw = setup.at_random ? noise.uniform() : 0;
    report.context.cores =
        1 + (setup.at_random ? static_cast<int>(draw * draw * setup.kinds) : run % setup.kinds);
    report.context.commit = "c" + std::to_string(run / setup.runs_per_commit);
    const double shared = setup.shared * noise.normal();
    for (int i = 0; i < setup.cases; ++i) {
      Result& result = report.results[i];
      result.spec.id = std::to_string(i);
      result.status = Status::passed;
      result.timing.emplace().median_s =
          plan(run, i) / report.context.cores *
          std::exp(shared + setup.own * noise.normal() + noise.burst(setup.blips));
    }
    archive.add(std::to_string(run), report);
  }
  return judge_history(archive, rules);
}

Plan step_at(int at, double ratio) {
  return [=](int run, int index) { return index == 0 && run >= at ? ratio : 1; };
}

Plan spell(int from, int to, int cases) {
  return [=](int run, int index) { return index < cases && run >= from && run < to ? 2 : 1; };
}

TEST_CASE("history holds its false alarm rate over all cases, with blips and busy runs") {
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const Simulation setup{.runs = 30, .own = 0.1, .shared = 0.1, .blips = 0.03, .seed = seed};
    alarms += simulate(setup, step_at(0, 1)).changes.empty() ? 0 : 1;
  }
  CHECK(alarms <= test::most_events(0.01, 150));
}

TEST_CASE("a step far under the noise that all cases share is found, in its own case alone") {
  int found = 0;
  int others = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (const Change& change :
         simulate({.shared = 0.2, .blips = 0.01, .seed = seed}, step_at(20, 1.12)).changes) {
      if (change.id != "0") ++others;
      if (change.id == "0" && std::abs(change.first_run - 20) <= 2) ++found;
    }
  }
  CHECK(found >= 18);
  CHECK(others == 0);
}

TEST_CASE("a step in every case is a change, and not a busy runner") {
  const History history = simulate({}, spell(35, 40, 8));
  CHECK(history.changes.size() == 8);
  CHECK(history.groups.size() == 1);
  CHECK(history.exit_code == ExitCode::regression);
}

TEST_CASE("only a slowdown that is recent and still holds fails the job") {
  const auto exit_code = [](const Plan& plan) {
    const History history = simulate({}, plan);
    CHECK_FALSE(history.changes.empty());
    return history.exit_code;
  };
  CHECK(exit_code(step_at(37, 1.5)) == ExitCode::regression);
  CHECK(exit_code(step_at(30, 1.5)) == ExitCode::regression);
  CHECK(exit_code(step_at(29, 1.5)) == ExitCode::ok);
  CHECK(exit_code(step_at(35, 0.5)) == ExitCode::ok);
  CHECK(exit_code(spell(30, 37, 1)) == ExitCode::ok);
  CHECK(exit_code(spell(31, 39, 1)) == ExitCode::regression);
}

TEST_CASE("a blip is no change, wherever it falls") {
  for (const int from : {0, 1, 20, 37, 38})
    CHECK(simulate({}, spell(from, from + 2, 1)).changes.empty());
  CHECK(simulate({}, spell(39, 40, 1)).warnings.at(0).code == "too_new");
}

TEST_CASE("a spell that is over is two changes, and fails no job") {
  for (const int cases : {2, 8}) {
    const History history = simulate({}, spell(20, 27, cases));
    CHECK(std::ssize(history.changes) == 2 * cases);
    CHECK(history.exit_code == ExitCode::ok);
  }
}

TEST_CASE("a tenfold step is proven in a short history of many cases") {
  const History history = simulate({.runs = 14, .cases = 100, .own = 0.01}, step_at(10, 10));
  CHECK(history.exit_code == ExitCode::regression);
  CHECK(history.changes.at(0).place.commits == std::vector<std::string>{"c10"});
}

TEST_CASE("three runs that are twice as slow do not pass, although noise leaves them unproven") {
  const Simulation noisy{.runs = 14, .cases = 100, .own = 0.08};
  const History history = simulate(noisy, step_at(11, 2.5));
  CHECK(history.exit_code == ExitCode::incomplete);
  CHECK_FALSE(history.changes.at(0).proven);
  CHECK(simulate(noisy, step_at(11, 2.5), {.thresholds = 2}).exit_code == ExitCode::ok);
}

TEST_CASE("each of several steps in quick succession is found") {
  const auto plan = [](int run, int /*index*/) {
    return run < 30 ? 1 : run < 34 ? 5 : run < 38 ? 8 : 2;
  };
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    auto runs =
        mapped(simulate({.runs = 44, .cases = 1, .seed = seed}, plan).changes, &Change::first_run);
    std::ranges::sort(runs);
    CHECK(runs == std::vector{30, 34, 38});
  }
}

TEST_CASE("a small old step takes no blame for a later one") {
  const auto plan = [](int run, int /*index*/) {
    return run < 100 ? 1 : run < 196 ? 1.008 : 1.057;
  };
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const History history = simulate({.runs = 202, .cases = 1, .own = 0.003, .seed = seed}, plan);
    REQUIRE(history.changes.size() == 1);
    CHECK(history.changes[0].place.commit == "c196");
  }
}

TEST_CASE("a case that wanders is unsteady, and fails the job only for a step beyond its habit") {
  const auto wandering = [](double last) {
    return simulate({.runs = 126, .cases = 1, .own = 0.01}, [=](int run, int /*index*/) {
      return run >= 120 ? last : run / 12 % 2 == 0 ? 1.3 : 1;
    });
  };
  const History usual = wandering(1.3);
  CHECK(usual.exit_code == ExitCode::ok);
  CHECK(*usual.tracks[0].cases[0].habit == doctest::Approx(0.3).epsilon(0.03));
  CHECK(wandering(1.6).exit_code == ExitCode::regression);
}

TEST_CASE("neither stairs nor one slowdown that was mended make a habit") {
  const Simulation setup{.runs = 126, .cases = 1, .own = 0.01};
  const auto stairs = [](int run, int /*index*/) { return std::pow(1.3, run / 24); };
  const auto again = [](int run, int /*index*/) { return run / 30 == 1 || run >= 120 ? 1.3 : 1; };
  CHECK(simulate(setup, stairs).exit_code == ExitCode::regression);
  CHECK(simulate(setup, again).exit_code == ExitCode::regression);
}

TEST_CASE("only the commits that may have made a change accept it") {
  const History accepted = simulate({}, step_at(35, 1.5), {.accepted = {"c35"}});
  CHECK(accepted.exit_code == ExitCode::ok);
  CHECK(accepted.changes.at(0).accepted);
  CHECK(simulate({}, step_at(35, 1.5), {.accepted = {"c3", "c34", "c36", ""}}).exit_code ==
        ExitCode::regression);
  CHECK(names_commit("2b25f2b", "2b25f2b0c1"));
  CHECK_FALSE(names_commit("2b2", "2b25f2b0c1"));
}

/// Every case takes ten times as long from run 30, and twice as long from `mended` on.
History partly_mended(int mended, int runs) {
  return simulate({.runs = runs, .cases = 5, .own = 0.01}, [=](int run, int /*index*/) {
    return run < 30 ? 1 : run < mended ? 10 : 2;
  });
}

TEST_CASE("a partial fix is a second change, and no recovery from a busy spell") {
  for (const auto& [mended, runs] : {std::pair(34, 39), std::pair(38, 46)}) {
    const History history = partly_mended(mended, runs);
    CHECK(history.changes.size() == 10);
    for (const Change& change : history.changes) {
      CHECK(change.ratio / (change.first_run == 30 ? 10 : 0.2) == doctest::Approx(1).epsilon(0.02));
    }
  }
}

TEST_CASE("blips that all cases share do not set the size of a step") {
  const History history = partly_mended(32, 39);
  CHECK(history.changes.size() == 5);
  for (const Change& change : history.changes)
    CHECK(change.ratio == doctest::Approx(2).epsilon(0.03));
}

TEST_CASE("creep is one change, which fails the job while it grows") {
  const auto creep = [](int from, int to) {
    return simulate({.runs = 60, .own = 0.01}, [=](int run, int index) {
      return index == 0 ? std::pow(1.01, std::clamp(run, from, to) - from) : 1;
    });
  };
  const History growing = creep(20, 60);
  REQUIRE(growing.changes.size() == 1);
  CHECK(growing.changes[0].kind == ChangeKind::creep);
  // Its size is taken between medians, and the last of those lags behind.
  CHECK(growing.changes[0].ratio > std::pow(1.01, 30));
  CHECK(growing.changes[0].ratio < std::pow(1.01, 40));
  CHECK(growing.exit_code == ExitCode::regression);
  const History ended = creep(10, 35);
  CHECK(ended.changes.size() == 1);
  CHECK(ended.exit_code == ExitCode::ok);
}

TEST_CASE("steps that are each under the threshold add up to creep") {
  const auto stairs = [](int run, int /*index*/) { return std::pow(1.03, run / 15); };
  const History history = simulate({.runs = 60, .cases = 1, .own = 0.001}, stairs);
  REQUIRE(history.changes.size() == 1);
  CHECK(history.changes[0].kind == ChangeKind::creep);
  CHECK(simulate({.own = 0.001}, step_at(35, 1.03)).changes.empty());
}

TEST_CASE("every one of many steps up and down is found at its run") {
  const auto plan = [](int run, int /*index*/) { return run / 25 % 2 == 1 ? 1.5 : 1; };
  const History history = simulate({.runs = 500, .cases = 1}, plan);
  CHECK(history.changes.size() == 19);
  for (const Change& change : history.changes) CHECK(change.first_run % 25 == 0);
}

TEST_CASE("the evidence of a small old step is not spent on two blips at the end") {
  const auto plan = [](int run, int /*index*/) { return run >= 198 ? 1.7 : run >= 150 ? 1.01 : 1; };
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CHECK(simulate({.runs = 200, .cases = 1, .own = 0.01, .seed = seed}, plan).changes.empty());
  }
}

TEST_CASE("kinds of hardware are kept apart, and together they place a step") {
  CHECK(simulate({.kinds = 3}, step_at(0, 1)).changes.empty());
  const History history = simulate({.runs = 60, .kinds = 3}, step_at(31, 1.5));
  CHECK(history.changes.size() == 3);
  REQUIRE(history.groups.size() == 1);
  CHECK(history.groups[0].previous_file == "30");
  CHECK(history.groups[0].file == "31");
}

TEST_CASE("the range of a change holds its commit, on runners that come at random") {
  constexpr std::uint64_t seeds = 300;
  std::uint64_t held = 0;
  std::size_t commits = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Simulation setup{.runs = 70,
                           .cases = 2,
                           .own = 0.03,
                           .blips = 0.01,
                           .kinds = 4,
                           .at_random = true,
                           .seed = seed};
    const int at = 40 + static_cast<int>(seed % 20);
    const History history = simulate(setup, step_at(at, seed % 2 == 0 ? 1.5 : 1.15));
    if (history.groups.empty()) continue;
    held += holds(history.groups[0].commits, "c" + std::to_string(at)) ? 1 : 0;
    commits += history.groups[0].commits.size();
  }
  CHECK(100 * held >= 99 * seeds);
  CHECK(commits < 3 * seeds);
}

TEST_CASE("the runs of one commit on many kinds of hardware count as one of the recent ones") {
  for (const int nights : {1, 3, 10}) {
    const Simulation matrix{
        .runs = 12 * (12 + nights), .cases = 1, .kinds = 12, .runs_per_commit = 12};
    CHECK(simulate(matrix, step_at(144, 10)).exit_code == ExitCode::regression);
  }
}

TEST_CASE("a ragged slowdown does not hide in its own noise") {
  const auto plan = [](int run, int /*index*/) { return run < 5 ? 1 : std::pow(3, run - 4); };
  CHECK(simulate({.runs = 8, .cases = 1}, plan).exit_code != ExitCode::ok);
}

TEST_CASE("two steps in quick succession are one range, which its first commit does not accept") {
  const auto plan = [](int run, int /*index*/) { return run < 30 ? 1 : run < 32 ? 3 : 9; };
  const Simulation setup{.runs = 37, .cases = 1, .own = 0.01};
  const History history = simulate(setup, plan, {.accepted = {"c30"}});
  CHECK(history.exit_code == ExitCode::regression);
  CHECK(history.changes.at(0).place.commits == std::vector<std::string>{"c30", "c31", "c32"});
  CHECK(simulate(setup, plan, {.accepted = {"c32"}}).exit_code == ExitCode::ok);
}

TEST_CASE("runners that do not show a step cannot clear their commits") {
  const auto on_one_kind = [](int run, int /*index*/) {
    return run >= 49 && run % 3 == 0 ? 1.5 : 1;
  };
  const History history = simulate({.runs = 66, .cases = 1, .kinds = 3}, on_one_kind);
  CHECK(history.exit_code == ExitCode::regression);
  REQUIRE(history.changes.size() == 1);
  CHECK(history.changes[0].place.commits == std::vector<std::string>{"c49", "c50", "c51"});
}

TEST_CASE("a step that no one kind of hardware could prove is found in all together") {
  const History history = simulate({.runs = 42, .kinds = 7}, step_at(21, 1.3));
  REQUIRE(history.groups.size() == 1);
  CHECK(history.groups[0].file == "21");
  CHECK(simulate({.runs = 42, .kinds = 7}, step_at(35, 1.3)).exit_code == ExitCode::regression);
}

TEST_CASE("the step that a series is said to show is found about four times in five") {
  const Simulation setup{.cases = 1, .own = 0.1};
  double said = 0;
  int found = 0;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Simulation seeded = setup;
    seeded.seed = seed;
    said += *simulate(seeded, step_at(0, 1)).tracks[0].cases[0].detectable_change / 50;
  }
  for (std::uint64_t seed = 50; seed < 150; ++seed) {
    Simulation seeded = setup;
    seeded.seed = seed;
    found += simulate(seeded, step_at(20, 1 + said)).changes.empty() ? 0 : 1;
  }
  CHECK(found >= 68);
  CHECK(found <= 95);
}

TEST_CASE("too few runs do not pass") {
  for (const int runs : {0, 1, 7}) {
    CHECK(simulate({.runs = runs}, step_at(0, 1)).exit_code == ExitCode::incomplete);
  }
  CHECK(simulate({.runs = 12, .own = 0}, step_at(0, 1)).exit_code == ExitCode::ok);
}

}  // namespace
}  // namespace gpukit
