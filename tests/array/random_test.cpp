// Random arrays: known answers, equality on every path and layout, and their distributions.
#include <cmath>

#include "support.hpp"

namespace gpukit::test {
namespace {

template <class T>
Vector<T> uniform_values(Index size, RandomGenerator generator) {
  return to_host(rand<T>(Exec(), {size}, generator));
}

template <class T>
void check_same_everywhere() {
  const RandomGenerator seeded(0x123456789abcdef, (Index{1} << 40) + 3);
  const Vector<T> sequence = uniform_values<T>(180000, seeded);
  on_every_path([&] {
    Rng rng(11);
    for (int trial = 0; trial < 20; ++trial) {
      const Placement place = random_placement(rng, random_extents(rng));
      INFO(place.describe());
      Modelled<T> a(rng, place.buffer_size);
      RandomGenerator generator = seeded;
      fill_uniform(Exec(), a.span(place), generator);
      a.expect(place, sequence);
      REQUIRE(a.matches());
    }
  });
}

template <class T>
double fraction_below(const Vector<T>& values, double limit) {
  const auto below = std::count_if(values.begin(), values.end(), [&](T x) { return x < limit; });
  return static_cast<double>(below) / static_cast<double>(values.size());
}

}  // namespace

TEST_CASE("seed 0 starts with Philox4x32-10's answer for a zero counter and key") {
  on_every_path([] {
    CHECK(uniform_values<std::uint32_t>(4, RandomGenerator(0)) ==
          Vector<std::uint32_t>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    const auto low = static_cast<Index>(0xe169c58d6627e8d5);
    const auto high = static_cast<Index>(0x9b00dbd8bc57ac4c);
    CHECK(uniform_values<Index>(2, RandomGenerator(0)) == Indices{low, high});
    CHECK(uniform_values<float>(1, RandomGenerator(0))[0] == 0x6627e8p-24F);
  });
}

TEST_CASE("one seed gives the same uniform values on every path and layout") {
  check_same_everywhere<float>();
  check_same_everywhere<double>();
  check_same_everywhere<std::int8_t>();
}

TEST_CASE("a complex value is two consecutive reals") {
  const Vector<double> reals = uniform_values<double>(4, RandomGenerator(5));
  CHECK(uniform_values<Complex>(2, RandomGenerator(5)) ==
        Vector<Complex>{{reals[0], reals[1]}, {reals[2], reals[3]}});
}

TEST_CASE("successive calls and different seeds differ, and a generator can be resumed") {
  RandomGenerator generator(1);
  const auto first = to_host(rand<float>(Exec(), {8}, generator));
  const auto second = to_host(rand<float>(Exec(), {{0, 8}}, generator));
  CHECK(first != second);
  CHECK(first != uniform_values<float>(8, RandomGenerator(2)));
  CHECK(second == uniform_values<float>(8, RandomGenerator(1, 1)));
  CHECK(to_host(rand<float>(Exec(), {8})) != to_host(rand<float>(Exec(), {8})));
}

TEST_CASE("about half of 10^5 random integers are odd, and half negative") {
  on_every_path([] {
    const Indices values = uniform_values<Index>(100000, RandomGenerator(3));
    const auto odd = std::count_if(values.begin(), values.end(), [](Index x) { return x & 1; });
    CHECK(std::abs(odd - 50000) < 800);
    CHECK(std::abs(fraction_below(values, 0) - 0.5) < 0.008);
  });
}

TEST_CASE("normal values follow their distribution, and agree across paths to rounding") {
  Vector<float> first;
  on_every_path([&] {
    RandomGenerator generator(4);
    const Vector<float> values = to_host(randn<float>(Exec(), {200001}, generator));
    for (const double limit : {-2.5, -1.0, 0.0, 0.5, 2.0}) {
      const double expected = 0.5 * std::erfc(-limit / std::sqrt(2.0));
      CHECK(std::abs(fraction_below(values, limit) - expected) < 0.005);
    }
    if (first.empty()) first = values;
    CHECK(std::equal(values.begin(), values.end(), first.begin(),
                     [](float a, float b) { return std::abs(a - b) < 1e-5F; }));
  });
}

TEST_CASE("the extreme bit patterns give uniforms below 1 and finite normals") {
  const detail::RandomBlock all_set{~std::uint64_t{0}, ~std::uint64_t{0}};
  CHECK(all_set.uniform<float>(0) < 1);
  CHECK(all_set.uniform<double>(1) < 1);
  for (const detail::RandomBlock& block : {all_set, detail::RandomBlock{0, 0}}) {
    CHECK(std::isfinite(block.normal<float>(0)));
    CHECK(std::isfinite(block.normal<double>(1)));
  }
}

TEST_SUITE("big") {
  TEST_CASE("2^28 uniform floats are all below 1, and 2^26 normal floats all finite") {
    on_every_path([] {
      RandomGenerator generator(6);
      const auto uniform = rand<float>(Exec(), {1 << 28}, generator);
      CHECK(maximum(Exec(), uniform) < 1);
      CHECK(minimum(Exec(), uniform) >= 0);
      const auto normal = randn<float>(Exec(), {1 << 26}, generator);
      CHECK(std::isfinite(maximum(Exec(), normal)));
      CHECK(std::isfinite(minimum(Exec(), normal)));
    });
  }
}

}  // namespace gpukit::test
