// The procedure of `ab`, driven by a simulated machine with drift, bursts and heavy tails.
#include "driver/judge/paired.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "driver/judge/verdict.hpp"
#include "gpukit/core/error.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

struct Weather {
  double spread = 0;         ///< Between processes, with heavy tails.
  double drift = 0;          ///< Of a random walk, for each measurement.
  double burst_chance = 0;   ///< For each measurement.
  double second_faster = 0;  ///< What going second is worth.
};

constexpr Weather still_air;
constexpr Weather calm_weather{0.01, 0.002, 0.01, 0};
constexpr Weather stormy_weather{0.03, 0.02, 0.15, 0.03};

/// Case 0 is the one that a test makes special.
class SimulatedRunner final : public PairSource {
 public:
  SimulatedRunner(Weather weather, std::uint64_t seed) : weather_(weather), noise_(seed) {}

  std::vector<std::optional<TimedPair>> measure(const std::vector<PairRequest>& requests,
                                                const Outlook& outlook) override {
    const Stage stage = outlook.stage;
    std::vector<std::optional<TimedPair>> pairs;
    for (const PairRequest& request : requests) {
      const bool special = request.index == 0;
      const double spread = weather_.spread + (special ? extra_spread : others_spread) +
                            (stage == Stage::confirming ? later_spread : 0);
      const double first = draw(spread);
      const double second = draw(spread) * (1 - weather_.second_faster);
      TimedPair pair = request.old_first ? TimedPair{first, second} : TimedPair{second, first};
      if (special) pair.new_s *= stage == Stage::screening ? screening_ratio : confirming_ratio;
      if (special) (stage == Stage::screening ? screened : confirmed).push_back(request.old_first);
      const std::size_t count = screened.size() + confirmed.size();
      if (special && count % slow_every == slow_at) pair.new_s *= slow_factor;
      pair = pair_of_turns({{pair.old_s}}, {{pair.new_s}});
      const bool broken = special && count >= fails_at;
      pairs.push_back(broken ? std::nullopt : std::optional(pair));
    }
    return pairs;
  }

  [[nodiscard]] double elapsed_s() const override { return elapsed_s_; }

  void set_ratio(double ratio) { screening_ratio = confirming_ratio = ratio; }

  std::vector<std::optional<ComparedCase>> run(std::size_t cases = 20, PairedPlan plan = {},
                                               double threshold = 0.05) {
    return judge_in_pairs(std::vector<PairedCase>(cases, {"case", threshold}), plan, *this);
  }

  double screening_ratio = 1;
  double confirming_ratio = 1;
  double extra_spread = 0;
  double others_spread = 0;
  double later_spread = 0;  ///< Sets in once the screening is over.
  std::size_t fails_at = SIZE_MAX;
  std::size_t slow_every = SIZE_MAX;  ///< In the rounds that leave `slow_at` when divided by this.
  std::size_t slow_at = 0;
  double slow_factor = 1;
  std::vector<bool> screened;  ///< The orders of case 0, as is `confirmed`.
  std::vector<bool> confirmed;

 private:
  double draw(double spread) {
    elapsed_s_ += 0.01;
    level_ += weather_.drift * noise_.normal();
    return std::exp(level_ + spread * noise_.heavy_tailed() + noise_.burst(weather_.burst_chance));
  }

  Weather weather_;
  test::Noise noise_;
  double level_ = 0;
  double elapsed_s_ = 0;
};

/// In how many of `jobs` jobs case 0 gets this verdict, when its true ratio is `ratio`.
int jobs_with_verdict(Verdict verdict, double ratio, Weather weather, int jobs,
                      PairedPlan plan = {}) {
  int count = 0;
  for (std::uint64_t job = 0; job < static_cast<std::uint64_t>(jobs); ++job) {
    SimulatedRunner runner(weather, job);
    runner.set_ratio(ratio);
    plan.seed = job;
    count += runner.run(20, plan).front()->verdict == verdict ? 1 : 0;
  }
  return count;
}

int false_alarms(Weather weather, double threshold, int jobs, PairedPlan plan = {}) {
  int count = 0;
  for (std::uint64_t job = 0; job < static_cast<std::uint64_t>(jobs); ++job) {
    plan.seed = job;
    const auto verdicts = SimulatedRunner(weather, job).run(20, plan, threshold);
    const auto is_slower = [](const auto& entry) { return entry->verdict == Verdict::slower; };
    count += std::any_of(verdicts.begin(), verdicts.end(), is_slower) ? 1 : 0;
  }
  return count;
}

TEST_CASE("a pair's ratio comes from neighbouring turns, so a change of pace does not move it") {
  const TimedPair pair =
      pair_of_turns({{1}, {1}, {1}, {2}, {2}}, {{1.1}, {1.1}, {2.2}, {2.2}, {2.2}});
  CHECK(pair.old_s == 1);
  CHECK(pair.new_s == 2.2);
  CHECK(std::exp(*pair.log_ratio) == doctest::Approx(1.1));
}

TEST_CASE("a slowdown in every sixth round is proven by the mean") {
  SimulatedRunner runner(calm_weather, 1);
  runner.slow_every = 6;
  runner.slow_factor = 30;
  const auto verdict = runner.run().front();
  CHECK(verdict->verdict == Verdict::slower);
  CHECK(*verdict->mean_ratio == doctest::Approx(35.0 / 6).epsilon(0.15));
}

TEST_CASE("one stall is no slowdown, in whichever stage it comes") {
  for (const std::size_t round : {5U, 20U}) {
    SimulatedRunner runner(calm_weather, 1);
    runner.screening_ratio = round > 12 ? 1.2 : 1;
    runner.slow_at = round;
    runner.slow_factor = 5000;
    const auto verdict = runner.run().front();
    CHECK(verdict->verdict == Verdict::same);
    CHECK_FALSE(is_far_slower(*verdict));
  }
}

TEST_CASE("a lone case that its first look leaves open spends its time on the test") {
  SimulatedRunner runner(stormy_weather, 1);
  runner.run(1, {}, 0.005);
  CHECK(runner.screened.size() == 12);
  CHECK(runner.confirmed.size() > 48);
}

TEST_CASE("ab holds its false alarm rate under drift, bursts and heavy tails") {
  CHECK(false_alarms(calm_weather, 0.05, 400) <= false_alarm_rate * 400);
  CHECK(false_alarms(stormy_weather, 0.05, 400) <= false_alarm_rate * 400);
}

TEST_CASE("ab holds its false alarm rate with no threshold to help it") {
  CHECK(false_alarms(stormy_weather, 0, 400) <= false_alarm_rate * 400);
}

TEST_CASE("ab finds a 10% slowdown in one case of twenty") {
  CHECK(jobs_with_verdict(Verdict::slower, 1.1, calm_weather, 100) >= 99);
  CHECK(jobs_with_verdict(Verdict::slower, 1.1, stormy_weather, 100) >= 90);
}

TEST_CASE("the parts of a program, judged again as pairs come, hold the false alarm rate") {
  const PairedPlan program{.rounds = 8, .time_limit_s = 20, .one_order = true};
  CHECK(false_alarms(calm_weather, 0.05, 200, program) <= false_alarm_rate * 200);
  CHECK(false_alarms(stormy_weather, 0.05, 200, program) <= false_alarm_rate * 200);
  CHECK(false_alarms(stormy_weather, 0, 200, program) <= false_alarm_rate * 200);
  CHECK(jobs_with_verdict(Verdict::slower, 1.1, calm_weather, 50, program) >= 49);
}

TEST_CASE("a program with time left goes on while noise may hide a slowdown") {
  for (std::uint64_t job = 0; job < 40; ++job) {
    SimulatedRunner runner(calm_weather, job);
    runner.extra_spread = 0.1;
    const PairedPlan plan{.rounds = 8, .time_limit_s = 1000, .seed = job, .one_order = true};
    CHECK(*runner.run(2, plan).front()->ci_high < 1.05);
  }
}

TEST_CASE("a program that is out of time goes on only while a part may be far slower") {
  const PairedPlan plan{.rounds = 8, .time_limit_s = 3, .one_order = true};
  SimulatedRunner calm(calm_weather, 1);
  calm.run(20, plan);
  CHECK(calm.screened.size() == 8);

  SimulatedRunner busy(calm_weather, 1);
  busy.extra_spread = 1;
  busy.run(20, plan);
  CHECK(busy.screened.size() > least_program_pairs);
  CHECK(busy.elapsed_s() < program_overtime * plan.time_limit_s + 1);
}

TEST_CASE("ab seldom calls a slowdown of the threshold's size the same") {
  for (const Weather& weather : {calm_weather, stormy_weather}) {
    CHECK(jobs_with_verdict(Verdict::same, 1.05, weather, 200) <=
          test::most_events(3 * interval_tail, 200));
  }
}

TEST_CASE("ab lets a clear change under the threshold pass, and names a speed-up") {
  CHECK(jobs_with_verdict(Verdict::slower, 1.02, calm_weather, 100) == 0);
  CHECK(jobs_with_verdict(Verdict::faster, 0.8, calm_weather, 100) == 100);
}

TEST_CASE("ab finds the change that it says it could have seen") {
  const PairedPlan hurried{.time_limit_s = 0};
  int found = 0;
  for (std::uint64_t job = 0; job < 100; ++job) {
    const auto blind = SimulatedRunner(stormy_weather, job).run(20, hurried).front();
    SimulatedRunner runner(stormy_weather, 1000 + job);
    runner.set_ratio(1 + *blind->detectable_change);
    found += runner.run(20, hurried).front()->verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(found >= 75);
}

TEST_CASE("a suspect is judged on fresh pairs alone, and only once") {
  SimulatedRunner runner(still_air, 1);
  runner.screening_ratio = 2;
  const auto verdict = runner.run().front();
  CHECK(verdict->verdict == Verdict::same);
  CHECK(*verdict->ratio == doctest::Approx(1));
  CHECK(runner.screened.size() == 12);
  CHECK(runner.confirmed.size() == 24);
}

TEST_CASE("the size of a confirmation does not depend on what it finds") {
  std::vector<std::size_t> sizes;
  for (const double ratio : {1.0, 1.05, 1.5}) {
    SimulatedRunner runner(stormy_weather, 3);
    runner.screening_ratio = 1.3;
    runner.confirming_ratio = ratio;
    runner.run();
    sizes.push_back(runner.confirmed.size());
  }
  CHECK(sizes[0] > 0);
  CHECK(sizes == std::vector(3, sizes[0]));
}

TEST_CASE("a confirmation grows if the machine turns noisy after the screen") {
  int found = 0;
  for (std::uint64_t job = 0; job < 100; ++job) {
    SimulatedRunner runner(calm_weather, job);
    runner.set_ratio(1.1);
    runner.later_spread = 0.05;
    found += runner.run(20, {.seed = job}).front()->verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(found >= 95);
}

TEST_CASE("a confirmation that sizes itself holds its false alarm rate") {
  constexpr int jobs = 2000;
  int alarms = 0;
  for (std::uint64_t job = 0; job < jobs; ++job) {
    SimulatedRunner runner(calm_weather, job);
    runner.screening_ratio = 1.1;
    runner.later_spread = 0.03;
    alarms += runner.run(1, {.seed = job}, 0).front()->verdict == Verdict::slower ? 1 : 0;
  }
  CHECK(alarms <= test::most_events(false_alarm_rate, jobs));
}

TEST_CASE("each two rounds hold both orders, in a sequence that the seed decides") {
  const auto orders = [](std::uint64_t seed) {
    SimulatedRunner runner(still_air, 1);
    runner.run(1, {.rounds = 39, .seed = seed});
    return runner.screened;
  };
  const std::vector<bool> order = orders(1);
  REQUIRE(order.size() == 40);
  for (std::size_t i = 0; i < order.size(); i += 2) CHECK(order[i] != order[i + 1]);
  CHECK(orders(1) == order);
  CHECK(orders(2) != order);
}

TEST_CASE("an advantage in going second neither shifts nor widens the interval") {
  SimulatedRunner runner({.second_faster = 0.2}, 1);
  runner.set_ratio(1.03);
  const auto verdict = runner.run().front();
  CHECK(*verdict->ci_low == doctest::Approx(1.03));
  CHECK(*verdict->ci_high == doctest::Approx(1.03));
}

TEST_CASE("a noisy case gets more rounds, and says what it could have seen") {
  SimulatedRunner runner(still_air, 1);
  runner.extra_spread = 1;
  const auto verdicts = runner.run();
  CHECK(runner.screened.size() == 48);
  CHECK(runner.confirmed.size() == 480);
  CHECK(verdicts[0]->verdict == Verdict::inconclusive);
  CHECK(*verdicts[0]->detectable_change > 0.1);
  CHECK(verdicts[1]->verdict == Verdict::same);
  CHECK(verdicts[1]->rounds == 12);
}

TEST_CASE("a job keeps to its time limit however noisy the machine") {
  SimulatedRunner runner({.spread = 1}, 1);
  runner.run(20, {.time_limit_s = 20});
  CHECK(runner.elapsed_s() > 10);
  CHECK(runner.elapsed_s() < 21);
}

TEST_CASE("a job whose screen ends near the limit takes on only the doubts that it has time for") {
  SimulatedRunner runner({.spread = 0.1}, 1);
  const auto verdicts = runner.run(20, {.time_limit_s = 5});
  for (const auto& verdict : verdicts) {
    if (verdict->rounds == 12) CHECK(*verdict->ratio < 1.025);
  }
  const auto doubted = [](const auto& verdict) {
    return verdict->rounds == 12 && verdict->ci_high > 1.11;
  };
  CHECK(std::any_of(verdicts.begin(), verdicts.end(), doubted));
}

TEST_CASE("a hopeless suspect does not keep the others from growing") {
  SimulatedRunner runner(calm_weather, 1);
  runner.set_ratio(1.1);
  runner.later_spread = 0.1;
  runner.others_spread = 1;
  runner.run(2, {.time_limit_s = 6});
  CHECK(runner.confirmed.size() > 48);
}

TEST_CASE("a job that is out of time still confirms its suspects") {
  SimulatedRunner runner(calm_weather, 1);
  runner.set_ratio(1.5);
  CHECK(runner.run(20, {.time_limit_s = 0}).front()->verdict == Verdict::slower);
}

TEST_CASE("a case that stops in either stage is not called slower, and the others go on") {
  for (const std::size_t fails_at : {3U, 15U}) {
    SimulatedRunner runner(still_air, 1);
    runner.set_ratio(2);
    runner.fails_at = fails_at;
    const auto verdicts = runner.run();
    REQUIRE(verdicts[0].has_value() == (fails_at > 12));
    if (verdicts[0]) CHECK(verdicts[0]->verdict == Verdict::inconclusive);
    CHECK(runner.screened.size() + runner.confirmed.size() == fails_at);
    CHECK(verdicts[1]->verdict == Verdict::same);
  }
}

TEST_CASE("too few rounds are refused before anything is measured") {
  SimulatedRunner runner(still_air, 1);
  CHECK_THROWS_AS(runner.run(20, {.rounds = 2}), InputError);
  CHECK(runner.screened.empty());
}

TEST_CASE("the evidence is strong only for a whole job with verdicts and no warning") {
  Comparison sound;
  CHECK(paired_evidence(sound).starts_with("No evidence"));
  sound.cases.resize(3);
  for (ComparedCase& entry : sound.cases) {
    entry.verdict = Verdict::same;
    entry.rounds = 12;
  }
  CHECK(paired_evidence(sound).starts_with("Strong"));

  Comparison doubtful = sound;
  SUBCASE("throttling") { doubtful.warnings = {{"gpu_throttled", "Too hot."}}; }
  SUBCASE("an interrupt") { doubtful.complete = false; }
  SUBCASE("noise") { doubtful.cases[0].verdict = Verdict::inconclusive; }
  CHECK(paired_evidence(doubtful).starts_with("Moderate"));
  doubtful.cases[1].verdict = doubtful.cases[2].verdict = Verdict::inconclusive;
  CHECK(paired_evidence(doubtful).starts_with("Weak"));
}

}  // namespace
}  // namespace gpukit
