// The scheduler drives any source of outcomes, on one side or on two.
#include "driver/run/scheduler.hpp"

#include <doctest/doctest.h>

#include <utility>

#include "gpukit/core/median.hpp"

namespace gpukit {
namespace {

/// Writes what it is asked into `log`, after its own name.
class ScriptedSource final : public OutcomeSource {
 public:
  ScriptedSource(std::string name, std::string& log) : name_(std::move(name)), log_(log) {}

  bool start() override {
    if (!std::exchange(started_, true)) note("start");
    return true;
  }
  Outcome run(const Request& request) override {
    start();
    note(request.spec.id + (request.turn > 0 ? std::to_string(request.turn) : ""));
    running_ = true;
    Outcome outcome;
    outcome.status = request.spec.id == "bad" ? Status::wrong : Status::passed;
    outcome.round = Round{{request.spec.id == "long" ? 1 : 4e-3}, {}, 1, {}};
    outcome.execution.emplace().working_set_bytes = request.spec.id == "large" ? 1 << 30 : 1000;
    return outcome;
  }
  void pause() override {
    if (std::exchange(running_, false)) note("stop");
  }
  std::string finish() override {
    note("end");
    return {};
  }
  [[nodiscard]] std::string command_for(const Request& request) const override {
    return name_ + " " + request.spec.id;
  }
  [[nodiscard]] const Catalogue& catalogue() const override { return catalogue_; }

 private:
  void note(const std::string& event) { log_ += name_ + ":" + event + " "; }

  std::string name_;
  std::string& log_;
  Catalogue catalogue_;
  bool started_ = false;
  bool running_ = false;
};

Measurement case_on(std::size_t side, const std::string& id) {
  PlannedCase planned;
  planned.spec.id = id;
  planned.fresh_process = id == "alloc";
  Measurement measurement(planned);
  measurement.side = side;
  return measurement;
}

std::string log_of_round(const std::vector<CaseSides>& cases, const Settings& settings = {}) {
  std::string log;
  const auto open = [&](const Measurement& measurement) {
    return std::make_unique<ScriptedSource>(measurement.side == 0 ? "old" : "new", log);
  };
  Scheduler(settings, {open, [](auto&&) {}, [](auto&&...) {}})
      .run_round(group_by_process(cases), {.time = true});
  return log;
}

TEST_CASE("cases share a process, but for an allocation, and one that failed is not asked again") {
  Measurement sum = case_on(0, "sum");
  Measurement bad = case_on(0, "bad");
  Measurement alloc = case_on(0, "alloc");
  CHECK(log_of_round({{&sum}, {&bad}, {&alloc}}) ==
        "old:start old:alloc old:end old:start old:sum old:bad old:end ");
  CHECK(bad.result.reproduce == "old bad");
  CHECK(log_of_round({{&sum}, {&bad}}) == "old:start old:sum old:end ");
}

TEST_CASE("two sides both start first, go in the order given, and never run at once") {
  std::vector<Measurement> all = {case_on(0, "a"), case_on(1, "a"), case_on(0, "b"),
                                  case_on(1, "b")};
  CHECK(log_of_round({{&all[1], &all[0]}, {&all[2], &all[3]}}) ==
        "new:start old:start new:a new:stop old:a old:stop old:b old:stop new:b new:stop "
        "old:end new:end ");
}

TEST_CASE("two sides take turns within a round only at a short and small case") {
  const auto second_round = [](const std::string& id) {
    std::vector<Measurement> both = {case_on(0, id), case_on(1, id)};
    log_of_round({{&both[0], &both[1]}});
    return log_of_round({{&both[0], &both[1]}});
  };
  CHECK(second_round("a") ==
        "old:start new:start old:a1 old:stop new:a1 new:stop old:a2 old:stop new:a2 new:stop "
        "old:end new:end ");
  CHECK(second_round("long").find('1') == std::string::npos);
  CHECK(second_round("large").find('1') == std::string::npos);
}

TEST_CASE("turns take no more samples than a round may") {
  const auto takes_turns = [](int samples) {
    Settings settings;
    settings.sampling.min_samples = settings.sampling.max_samples = samples;
    std::vector<Measurement> both = {case_on(0, "a"), case_on(1, "a")};
    log_of_round({{&both[0], &both[1]}}, settings);
    return log_of_round({{&both[0], &both[1]}}, settings).find('1') != std::string::npos;
  };
  CHECK(takes_turns(10));
  CHECK_FALSE(takes_turns(11));
}

TEST_CASE("after each round a measurement has the figures of all, and the samples of that one") {
  Measurement measurement = case_on(0, "sum");
  std::vector<Round> rounds;
  for (int i = 0; i < 40; ++i) {
    Outcome outcome;
    outcome.status = Status::passed;
    outcome.round = rounds.emplace_back(Round{{1.0 + (i * 7) % 11}, {}, 1, {}});
    measurement.add(outcome);
    const Timing& timing = *measurement.result.timing;
    CHECK(timing.rounds.size() == 1);
    CHECK(timing.median_s == median(round_medians(rounds)));
  }
  CHECK(round_medians(std::move(measurement).conclude().timing->rounds) == round_medians(rounds));
}

}  // namespace
}  // namespace gpukit
