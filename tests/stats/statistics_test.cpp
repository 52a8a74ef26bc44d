// Estimates and intervals, against SciPy 1.10. Each test names the call that gave its values.
#include "driver/stats/statistics.hpp"

#include <doctest/doctest.h>

#include <numeric>

#include "driver/stats/timing.hpp"
#include "gpukit/core/error.hpp"

namespace gpukit {
namespace {

std::vector<double> sample_with_outliers() {
  return {1.02, 0.97, 1.10, 0.99, 1.04, 3.5, 1.01, 0.4, 1.06, 1.03, 0.98, 1.08, 1.00};
}

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-8).scale(0); }

Round round_of(std::vector<double> samples) {
  Round round;
  round.samples_s = std::move(samples);
  return round;
}

TEST_CASE("the median agrees with numpy.median") {
  std::vector<double> values = sample_with_outliers();
  CHECK(median(values) == near(1.02));
  values.pop_back();
  CHECK(median(values) == near(1.025));
  CHECK_THROWS_AS(median({}), Error);
}

TEST_CASE("the mean and its interval agree with stats.sem and stats.t.interval") {
  const Estimate mean = trimmed_mean(sample_with_outliers(), 0);
  CHECK(mean.value == near(1.1676923076923078));
  CHECK(mean.standard_error == near(0.2004614991046265));
  CHECK(interval_of(mean, 0.025).low == near(0.7309242215895859));
  CHECK(interval_of(mean, 0.025).high == near(1.6044603937950297));
}

TEST_CASE("the trimmed mean agrees with stats.trim_mean and stats.ttest_ind(trim=0.2)") {
  const Estimate trimmed = trimmed_mean(sample_with_outliers(), 0.2);
  CHECK(trimmed.value == near(1.0233333333333334));
  CHECK(trimmed.value / trimmed.standard_error == near(63.459224157321145));
  CHECK(trimmed.degrees_of_freedom == 8);
}

TEST_CASE("Student's quantile agrees with stats.t.isf, far into the tail") {
  CHECK(student_quantile(1, 0.025) == near(12.706204736432102));
  CHECK(student_quantile(2, 0.0005) == near(31.59905457703977));
  CHECK(student_quantile(5, 0.00625) == near(3.810004699845393));
  CHECK(student_quantile(8.5, 0.1) == near(1.3894844263313375));
  CHECK(student_quantile(95, 1e-7) == near(5.608644893854571));
}

TEST_CASE("the median's interval takes the ranks that stats.binom.ppf gives") {
  for (const auto& [count, rank] : {std::pair(6U, 1U), {9U, 2U}, {13U, 3U}, {100U, 40U}}) {
    std::vector<double> ranks(count);
    std::iota(ranks.begin(), ranks.end(), 1);
    const Interval interval = median_interval_of_sorted(ranks, 0.025).value_or(Interval());
    CHECK(interval.low == rank);
    CHECK(interval.high == count + 1 - rank);
  }
  CHECK_FALSE(median_interval_of_sorted({1, 2, 3, 4, 5}, 0.025).has_value());
}

TEST_CASE("a timing weighs each round alike, however many samples it has") {
  const Timing timing = summarize_rounds(
      {round_of({1, 1, 1, 1, 1, 1, 0.5}), round_of({1.1}), round_of({}), round_of({1.3})});
  CHECK(timing.median_s == 1.1);
  CHECK(timing.min_s == 0.5);
  // stats.t.interval on the logarithms.
  CHECK(*timing.ci_low_s == near(0.81002844));
  CHECK(*timing.ci_high_s == near(1.56695704));
}

TEST_CASE("a single round has no interval, and no round has no timing") {
  CHECK_FALSE(summarize_rounds({round_of({1, 2, 3})}).ci_low_s.has_value());
  CHECK_THROWS_AS(summarize_rounds({round_of({})}), Error);
}

}  // namespace
}  // namespace gpukit
