// Sampling on a pretend clock, layouts, and the warnings about the host.
#include <doctest/doctest.h>

#include <set>
#include <sstream>

#include "gpukit/harness/conditions.hpp"
#include "gpukit/harness/layout.hpp"
#include "gpukit/harness/sampling.hpp"

using namespace gpukit;

TEST_CASE("batches grow until a fence is lost in them, even after slow first calls") {
  int batches = 0;
  const Round round = collect_samples({}, false, [&](std::int64_t calls) {
    return BatchTime{++batches <= 2 ? 5e-3 : 1e-6 + calls * 2e-6};
  });
  CHECK(round.samples_s.size() == 6);
  for (const double sample : round.samples_s) CHECK(sample / 2e-6 < 1.005);
}

TEST_CASE("noisy samples stop at the budget, and slow ones at the least number") {
  int batches = 0;
  const auto noisy = [&](std::int64_t) { return BatchTime{++batches % 2 == 0 ? 1e-3 : 3e-3}; };
  CHECK(collect_samples({.budget_s = 0.0395}, false, noisy).samples_s.size() == 20);
  CHECK(collect_samples({.budget_s = 0.0395, .max_samples = 7}, false, noisy).samples_s.size() ==
        7);
  CHECK(collect_samples({}, false, [](std::int64_t) { return BatchTime{1}; }).samples_s.size() ==
        3);
}

TEST_CASE("a clock that never moves does not hang the sampler") {
  CHECK(collect_samples({}, false, [](std::int64_t) { return BatchTime{}; }).samples_s.size() >= 3);
}

TEST_CASE("every layout keeps its elements apart, inside the guards, and differs by operand") {
  for (const Layout layout : all_values<Layout>()) {
    std::set<reference::Extents> strides;
    for (int number = 0; number < 4; ++number) {
      const auto placement =
          place({element_type_of<float>(), {3, 1, 70}, StorageOrder::strided}, layout, number);
      strides.insert(placement.strides);
      std::int64_t previous = guard_bytes / 4 - 1;
      for (int index = 0; index < 210; ++index) {
        REQUIRE(offset_of(placement, index) > previous);
        previous = offset_of(placement, index);
      }
      CHECK(previous + guard_bytes / 4 < placement.span);
    }
    CHECK(strides.size() == (layout == Layout::contiguous ? 1 : 4));
  }
}

TEST_CASE("threads that share cores or may move are named") {
  CHECK_FALSE(placement_warning({{0, 4}, {1, 5}}, 4));
  CHECK_FALSE(placement_warning({{0, 1, 2, 3}}, 4));
  CHECK(placement_warning({{0, 1}, {0, 1}}, 2)->code == "unbound_threads");
  CHECK(placement_warning({{0}, {0}}, 4)->code == "oversubscribed");
  CHECK(placement_warning({{0}, {1}, {2}}, 2)->code == "oversubscribed");
}

TEST_CASE("only time stolen from this process's CPUs counts") {
  std::istringstream stat(
      "cpu  9 9 9 9 9 9 9 111 0 0\ncpu0 1 2 3 4 5 6 7 1 0 0\ncpu1 1 2 3 4 5 6 7 10 0 0\n"
      "cpu2 1 2 3 4 5 6 7 100 0 0\nintr 5 5 5 5 5 5 5 5 5\n");
  CHECK(stolen_ticks(stat, {0, 2}) == 101);
}
