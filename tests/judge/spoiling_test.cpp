// Spoiling the newest data never passes `ab`, `compare` or `history`, however noisy the data.
#include <doctest/doctest.h>

#include <fmt/format.h>

#include "driver/judge/history.hpp"
#include "driver/judge/paired.hpp"
#include "driver/judge/stored.hpp"
#include "made_up.hpp"
#include "noise.hpp"

namespace gpukit {
namespace {

enum class Harm {
  none,
  slower,
  now_and_then,
  wrong,
  crashed,
  unchecked,
  missing,
  stale,
  hardware,
  inputs
};

/// A drawn suite on a drawn machine. The first case is the one that is harmed.
struct Spoilable {
  explicit Spoilable(std::uint64_t seed) : seed(seed) {
    test::Noise draw(seed);
    cases = 2 + static_cast<int>(draw.uniform() * draw.uniform() * 20);
    rounds = draw.uniform() < 0.4 ? 1 : 3 + static_cast<int>(8 * draw.uniform());
    runs = 12 + static_cast<int>(30 * draw.uniform());
    kinds = 1 + static_cast<int>(3 * draw.uniform());
    spread = 0.002 + 0.08 * draw.uniform() * draw.uniform();
    bursts = 0.03 * draw.uniform();
  }

  /// The same noise whatever the harm. A slow round is `factor` times as slow.
  [[nodiscard]] Report run(int day, Harm harm = Harm::none, double factor = 1, int kind = 0) const {
    test::Noise noise(1000 * seed + day);
    std::vector<Result> results;
    for (int i = 0; i < cases; ++i) {
      std::vector<double> seconds(rounds);
      const double level = spread * noise.normal();
      for (double& time : seconds)
        time = std::exp(level + spread * noise.normal() + noise.burst(bursts));
      if (i == 0 && harm == Harm::slower) {
        for (double& time : seconds) time *= factor;
      }
      if (i == 0 && harm == Harm::now_and_then) seconds.back() *= factor * rounds;
      results.push_back(made_up::timed(fmt::format("case{}/serial/f32/8/plain", i), seconds));
      results.back().inputs = "usual";
    }
    Result& first = results.front();
    if (harm == Harm::wrong) first = made_up::untimed(first.spec.id, Status::wrong);
    if (harm == Harm::crashed) first = made_up::untimed(first.spec.id, Status::crashed);
    if (harm == Harm::unchecked) first.status = Status::unchecked;
    if (harm == Harm::inputs) first.inputs = "smaller";
    if (harm == Harm::missing) results.erase(results.begin());
    Report report = made_up::report(std::move(results));
    report.context.date = fmt::format("2024-{:02}-{:02}", 1 + day / 28, 1 + day % 28);
    report.context.cores = harm == Harm::hardware ? 64 : 1 + kind;
    return report;
  }

  std::uint64_t seed;
  int cases;
  int rounds;
  int runs;
  int kinds;
  double spread;
  double bursts;
};

ExitCode compare_spoiled(const Spoilable& suite, Harm harm, double factor = 1) {
  const Report after = harm == Harm::stale ? suite.run(0) : suite.run(suite.runs + 1, harm, factor);
  BaselineChooser chooser("old", suite.run(suite.runs), after);
  for (int day = 0; day < suite.runs && (suite.seed % 2 == 0 || suite.rounds == 1); ++day) {
    chooser.offer(std::to_string(day), suite.run(day));
  }
  return compare_reports(std::move(chooser).choose(), after, {}).exit_code;
}

ExitCode history_spoiled(const Spoilable& suite, Harm harm, int newest, double factor = 1) {
  Archive archive;
  Reading reading;
  const int sound = suite.runs * suite.kinds / 2 + 6;
  for (int day = 0; day < sound + newest; ++day) {
    const int made = harm == Harm::stale ? std::min(day, sound - 1) : day;
    const std::string file = std::to_string(day);
    if (archive.add(file,
                    suite.run(made, day < sound ? Harm::none : harm, factor, made % suite.kinds))) {
      reading.left_out.push_back(file);
    }
  }
  return judge_history(archive, {}, reading).exit_code;
}

class SpoiledPairs final : public PairSource {
 public:
  SpoiledPairs(const Spoilable& suite, Harm harm, double factor)
      : suite_(suite), harm_(harm), factor_(factor), noise_(suite.seed) {}

  std::vector<std::optional<TimedPair>> measure(const std::vector<PairRequest>& requests,
                                                const Outlook& /*outlook*/) override {
    const auto time = [&] {
      return std::exp(suite_.spread * noise_.heavy_tailed() / 2 + noise_.burst(suite_.bursts));
    };
    std::vector<std::optional<TimedPair>> pairs;
    for (const PairRequest& request : requests) {
      const double old_s = time();
      double new_s = time();
      if (request.index == 0 && harm_ == Harm::slower) new_s *= factor_;
      if (request.index == 0 && harm_ == Harm::now_and_then && ++calls_ % 6 == 0)
        new_s *= 6 * factor_;
      pairs.emplace_back(pair_of_turns({{old_s}}, {{new_s}}));
      elapsed_s_ += 0.05;
    }
    return pairs;
  }

  [[nodiscard]] double elapsed_s() const override { return elapsed_s_; }

 private:
  const Spoilable& suite_;
  Harm harm_;
  double factor_;
  test::Noise noise_;
  int calls_ = 0;
  double elapsed_s_ = 0;
};

ExitCode ab_spoiled(const Spoilable& suite, Harm harm, double factor = 1) {
  const Report before = suite.run(0);
  const Report after = suite.run(1, harm);
  Gate gate({});
  std::vector<PairedCase> timed;
  for (const Result& result : before.results) {
    const auto other = std::ranges::find(after.results, result.spec.id,
                                         [](const Result& one) { return one.spec.id; });
    if (gate.admit(&result, other == after.results.end() ? nullptr : &*other))
      timed.push_back({result.spec.id});
  }
  SpoiledPairs source(suite, harm, factor);
  for (auto& judged : judge_in_pairs(timed, {.time_limit_s = 20, .seed = suite.seed}, source)) {
    gate.add(std::move(*judged));
  }
  return std::move(gate).conclude().exit_code;
}

/// Once a factor fails, each larger one does, and so do all from `surely` on.
void check_worsening(const auto& exit_code_at, double surely) {
  bool has_failed = false;
  for (const double factor : {1.1, 1.4, 2.0, 4.0, 9.0, 1000.0}) {
    CAPTURE(factor);
    const bool fails = exit_code_at(factor) != ExitCode::ok;
    CHECK((fails || (!has_failed && factor < surely)));
    has_failed = fails;
  }
}

constexpr std::uint64_t spoiled_suites = 25;

TEST_CASE("the data that these tests spoil would mostly pass") {
  std::uint64_t passes = 0;
  for (std::uint64_t seed = 0; seed < spoiled_suites; ++seed) {
    const Spoilable suite(seed);
    for (const ExitCode code : {ab_spoiled(suite, Harm::none), compare_spoiled(suite, Harm::none),
                                history_spoiled(suite, Harm::none, 3)}) {
      passes += code == ExitCode::ok ? 1 : 0;
    }
  }
  CHECK(passes >= 3 * spoiled_suites - 5);
}

TEST_CASE("a wrong result exits with 3, and what cannot be judged with 4") {
  using enum Harm;
  for (std::uint64_t seed = 0; seed < spoiled_suites; ++seed) {
    for (const Harm harm : {wrong, crashed, unchecked, missing, stale, hardware, inputs}) {
      CAPTURE(seed);
      CAPTURE(harm);
      const Spoilable suite(seed);
      const ExitCode wanted = harm == wrong ? ExitCode::wrong : ExitCode::incomplete;
      if (harm != stale && harm != hardware) CHECK(ab_spoiled(suite, harm) == wanted);
      CHECK(compare_spoiled(suite, harm) == wanted);
      CHECK(history_spoiled(suite, harm, 1 + static_cast<int>(seed % 7)) == wanted);
    }
  }
}

TEST_CASE(
    "a case that is much slower never passes, and no worse time turns a failure into a pass") {
  for (std::uint64_t seed = 0; seed < spoiled_suites; ++seed) {
    CAPTURE(seed);
    const Spoilable suite(seed);
    const int newest = 3 + static_cast<int>(seed % 8);
    for (const Harm harm : {Harm::slower, Harm::now_and_then}) {
      CAPTURE(harm);
      check_worsening([&](double factor) { return history_spoiled(suite, harm, newest, factor); },
                      4);
      check_worsening([&](double factor) { return ab_spoiled(suite, harm, factor); }, 2);
      check_worsening([&](double factor) { return compare_spoiled(suite, harm, factor); }, 4);
    }
  }
}

}  // namespace
}  // namespace gpukit
