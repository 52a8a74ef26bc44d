// Input patterns, and the storage around them.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "gpukit/reference/values.hpp"
#include "held.hpp"

using namespace gpukit;
using namespace gpukit::reference;

TEST_CASE("a value depends on its index, not on how the range is cut") {
  const Source source{DType::f32, {70000}, ordinary_values(DType::f32, 1), 3};
  const auto whole = values_of<float>(source);
  std::vector<float> piece(101);
  generate(source, 65500, 101, piece.data());
  CHECK(std::equal(piece.begin(), piece.end(), whole.begin() + 65500));
}

TEST_CASE("inputs repeat neither across operands nor at any power of two") {
  const auto bytes_at = [](std::uint64_t key, std::int64_t first) {
    std::vector<std::uint8_t> bytes(32);
    generate({DType::u8, {}, ordinary_values(DType::u8, 0), key}, first, 32, bytes.data());
    return bytes;
  };
  std::set<std::vector<std::uint8_t>> seen{bytes_at(1, 0), bytes_at(2, 0)};
  for (int power = 0; power < 62; ++power) seen.insert(bytes_at(1, std::int64_t{1} << power));
  CHECK(seen.size() == 64);
}

TEST_CASE("special values hold every class of real") {
  const auto values =
      values_of<double>({DType::f64, {4096}, pattern_of(Values::special, DType::f64, 4096, 1), 1});
  std::set<std::pair<int, bool>> classes;
  for (const double value : values) classes.emplace(std::fpclassify(value), std::signbit(value));
  CHECK(classes.size() == 10);
  CHECK_THROWS_AS(pattern_of(Values::nan, DType::i32, 1, 0), Unsupported);
}

TEST_CASE("a write to any place in storage is seen as a canary or as a changed input") {
  std::vector<std::int32_t> memory(64);
  const Storage storage{DType::i32, {{3, 4}, {15, 3}, 5, 64}, storage_of(memory).base};
  const Source source{DType::i32, {3, 4}, ordinary_values(DType::i32, 0), 1};
  write_canaries(storage, 2);
  write_values(storage, source);
  std::int64_t elements = 0;
  for (std::int64_t offset = 0; offset < 64; ++offset) {
    memory[offset] ^= 1;
    const Validation canaries = check_canaries(storage, 2);
    const Validation inputs = check_unchanged(storage, source);
    CHECK(canaries.mismatches + inputs.mismatches == 1);
    if (canaries.first_mismatch) CHECK(canaries.first_mismatch->index == offset - 5);
    if (inputs.first_mismatch) CHECK(inputs.first_mismatch->index == elements++);
    memory[offset] ^= 1;
  }
  CHECK(elements == 12);
}

TEST_CASE("element (2, 0) of 3x2^30 lies at offset 2^31") {
  CHECK(offset_of(dense_placement({3, 1 << 30}), std::int64_t{2} << 30) == std::int64_t{1} << 31);
}

TEST_CASE("no integer is the poison of two passes running") {
  std::vector<std::uint8_t> even(1);
  std::vector<std::uint8_t> odd(1);
  write_poison(storage_of(even), 0);
  write_poison(storage_of(odd), 1);
  CHECK(even != odd);
}
