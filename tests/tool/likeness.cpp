// Views of several types, as bytes: what counts as rounding, as a fault, and as a reordering.
#include "driver/tool/likeness.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace gpukit {
namespace {

template <class T>
Likeness compared(const std::vector<T>& recorded, const std::vector<T>& seen) {
  const ConstByteSpan before = std::as_bytes(std::span(recorded));
  const ConstByteSpan now = std::as_bytes(std::span(seen));
  return compare_states(before, now, guess_lanes(before, now), {});
}

template <class T>
std::vector<T> drawn(std::size_t size, std::mt19937& random, int shape) {
  std::uniform_real_distribution<double> unit(0, 1);
  std::vector<T> values(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double place = static_cast<double>(i) / static_cast<double>(size);
    values[i] = static_cast<T>(shape == 0   ? unit(random) + 0.01
                               : shape == 1 ? 1e6 * (unit(random) - 0.5)
                               : shape == 2 ? std::exp(-80 * place * place)
                               : shape == 3 ? (i % 26 < 4 ? 0 : 1e-7 * unit(random))
                                            : 1 + 0.1 * static_cast<double>(i));
  }
  return values;
}

TEST_CASE_TEMPLATE("a last bit is rounding, and one wrong element is found", T, float, double) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    CAPTURE(trial);
    const std::vector<T> recorded = drawn<T>(100 + random() % 3000, random, trial % 5);
    std::vector<T> seen = recorded;
    for (T& value : seen)
      value = value != 0 && random() % 2 == 0 ? std::nextafter(value, T{0}) : value;
    CHECK(compared(recorded, seen).agreement == Agreement::rounding);

    const auto index = std::ranges::max_element(recorded) - recorded.begin();
    seen[index] *= sizeof(T) == 8 ? 1 + 1e-10 : 1.001;
    const Likeness likeness = compared(recorded, seen);
    CHECK(likeness.agreement == Agreement::reals_differ);
    CHECK(likeness.first.index == index);
    CHECK(likeness.first.seen == seen[index]);
  }
}

TEST_CASE("whole numbers in doubles are not taken for floats, nor integers for reals") {
  std::vector<double> whole(5000);
  for (std::size_t i = 0; i < whole.size(); ++i) whole[i] = 1e6 + static_cast<double>(i);
  std::vector<double> off = whole;
  ++off[7];
  CHECK(compared(whole, off).first.recorded == 1e6 + 7);

  std::vector<std::int64_t> wide(5000, 3);
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] += static_cast<std::int64_t>(i);
  std::vector<std::int64_t> wrong = wide;
  ++wrong[9];
  CHECK(compared(wide, wrong).agreement == Agreement::integers_differ);
  CHECK(compared(wide, wrong).first.index == 9);
}

TEST_CASE("large ids, text and times are exact, and floats far from 1 are floats") {
  std::vector<int> ids(1000);
  std::iota(ids.begin(), ids.end(), 1'000'000'000);
  std::vector<int> next = ids;
  for (int& id : next) ++id;
  CHECK(compared(ids, next).agreement == Agreement::integers_differ);

  std::mt19937 random(3);
  std::vector<char> text(4000);
  for (char& letter : text) letter = "ACGT"[random() % 4];
  std::vector<char> misread = text;
  misread[40] = 'N';
  CHECK(compared(text, misread).agreement == Agreement::integers_differ);

  std::vector<std::int64_t> times(1000, 1'700'000'000'000'000'000);
  for (std::int64_t& time : times) time += static_cast<std::int64_t>(random());
  std::vector<std::int64_t> late = times;
  ++late[5];
  CHECK(compared(times, late).first.index == 5);

  for (const float unit : {1e-27F, 6e23F}) {
    std::vector<float> values = drawn<float>(1000, random, 0);
    for (float& value : values) value *= unit;
    std::vector<float> rounded = values;
    rounded[1] = std::nextafter(rounded[1], 0.0F);
    CHECK(compared(values, rounded).agreement == Agreement::rounding);
  }
}

TEST_CASE("a huge marker hides no fault in the values around it") {
  std::vector<double> recorded(1000, 1e20);
  recorded[3] = 0.3;
  std::vector<double> seen = recorded;
  seen[3] = 0.3000001;
  CHECK(compared(recorded, seen).agreement == Agreement::reals_differ);
}

TEST_CASE("a shuffle is a reordering and gets the recorded rounding, but a wrong value is none") {
  std::mt19937 random(2);
  const std::vector<float> recorded = drawn<float>(200'000, random, 0);
  std::vector<float> seen = recorded;
  seen[10] = 0.5;
  CHECK(compared(recorded, seen).agreement == Agreement::reals_differ);

  const std::vector<double> exact = drawn<double>(1000, random, 0);
  std::vector<double> shuffled = exact;
  std::ranges::shuffle(shuffled, random);
  std::vector<double> rounded = shuffled;
  for (double& value : rounded) value = std::nextafter(value, 0);
  CHECK(compared(exact, rounded).agreement == Agreement::reordered);
  take_over(std::as_bytes(std::span(exact)), std::as_writable_bytes(std::span(rounded)),
            guess_lanes(std::as_bytes(std::span(exact)), std::as_bytes(std::span(rounded))),
            Agreement::reordered);
  CHECK(rounded == shuffled);
}

TEST_CASE("a digest shows any change of one bit, and takes poison for zero") {
  std::vector<std::byte> bytes(1003);
  const ContentDigest zeros = digest_of_contents(bytes);
  for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 7) {
    bytes[bit / 8] = std::byte(1U << bit % 8);
    CHECK(digest_of_contents(bytes).hash != zeros.hash);
    bytes[bit / 8] = {};
  }
  std::fill_n(bytes.begin() + 8, 16, std::byte{poison_byte});
  CHECK(digest_of_contents(bytes) == ContentDigest{zeros.hash, 4});
}

}  // namespace
}  // namespace gpukit
