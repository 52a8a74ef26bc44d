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

RankWindow window_of(const std::vector<double>& values) {
  RankWindow window;
  for (const double value : values) window.push(value);
  return window;
}

TEST_CASE("ties share their ranks, so equal times are no evidence") {
  CHECK_FALSE(window_of(std::vector(30, 1.0)).proven_tail(0.1));
}

TEST_CASE("a tail that is wholly beyond the rest has the evidence of one order in all") {
  for (const double tail : {9.0, -9.0}) {
    RankWindow window = window_of({tail, 3, 1, 4, 1, 5, 2, tail, tail, tail, tail});
    window.drop_oldest();
    CHECK(window.proven_tail(std::log(209)) == 4);
    CHECK_FALSE(window.proven_tail(std::log(211)));
  }
}

}  // namespace
}  // namespace gpukit
