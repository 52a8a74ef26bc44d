// The rank tests' tails, against counts of every order.
#include "driver/stats/rank_test.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <vector>

namespace gpukit {
namespace {

TEST_CASE("the evidence of a rank sum is close to the exact tail, far out too") {
  constexpr std::size_t total = 20;
  for (const int inside : {3, 9}) {
    std::map<double, double> counts;
    for (unsigned chosen = 0; chosen < 1U << total; ++chosen) {
      if (std::popcount(chosen) != inside) continue;
      double excess = 0;
      for (unsigned rank = 0; rank < total; ++rank) excess += (chosen >> rank & 1U) * (rank - 9.5);
      ++counts[excess];
    }
    double tail = 0;
    for (const auto& [excess, count] : counts) {
      tail += count;
      const double exact = greatest_evidence(inside, total) - std::log(tail);
      if (exact < 3) break;
      const double evidence = evidence_of({static_cast<std::size_t>(inside), total, excess});
      CHECK(evidence < exact + 0.1);
      CHECK(evidence > exact - 0.5);
    }
  }
}

TEST_CASE("ties share their ranks, so equal times are no evidence") {
  const std::vector<double> flat(30, 1.0);
  CHECK(evidence_of(rank_sum_after(flat, 10)) == 0);
  CHECK(trend_evidence(flat) == 0);
  CHECK(rank_sum_after(std::vector{1.0, 2.0, 2.0, 3.0}, 2).excess == 1.5);
}

TEST_CASE("a trend's evidence counts the orders that are as steady") {
  CHECK(trend_evidence(std::vector{1.0, 2.0, 3.0, 4.0, 5.0}) == doctest::Approx(std::log(120)));
  // Of the 5040 orders of seven, 1 + 6 + 20 have at most two pairs the wrong way round.
  CHECK(trend_evidence(std::vector{6.0, 7.0, 5.0, 4.0, 3.0, 1.0, 2.0}) ==
        doctest::Approx(std::log(5040.0 / 27)).epsilon(0.05));
}

}  // namespace
}  // namespace gpukit
