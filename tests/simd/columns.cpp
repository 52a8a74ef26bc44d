// Reductions down columns against loops over one column, and the kernels for complex numbers.
#include <cmath>

#include "support.hpp"

namespace gpukit::simd::testing {
namespace {

/// Few distinct values, so that there are ties. Some columns of reals hold NaN, or only zeros.
template <class T>
void sprinkle(const Buffer<T>& x, int64_t size, int64_t pitch) {
  for (int64_t i = 0; i < size; ++i) {
    const uint64_t bits = scramble(i);
    if (i % pitch % 3 == 0) x[i] = static_cast<T>(bits % 3);
    if constexpr (is_real<T>) {
      if (i % pitch % 7 == 1) x[i] = bits % 4 == 0 ? T{0} : -T{0};
      if (i % pitch % 7 == 2 && bits % 5 == 0) x[i] = nan<T>;
    }
  }
}

template <class T>
bool same(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class T>
bool columns_are_right(Matrix<T> x, bool greatest) {
  std::vector<Wide<T>> sums(most_columns);
  std::vector<T> extremes(most_columns);
  std::vector<T> located(most_columns);
  std::vector<RowNumber<T>> rows(most_columns);
  sum_columns(sums.data(), x);
  extreme_of_columns(extremes.data(), x, greatest);
  locate_in_columns(located.data(), rows.data(), x, greatest);
  std::vector<T> column(x.rows);
  for (int64_t j = 0; j < x.columns; ++j) {
    for (int64_t i = 0; i < x.rows; ++i) column[i] = x.first[i * x.pitch + j];
    const int64_t row = (greatest ? argmax<T> : argmin<T>)(column.data(), x.rows);
    if (!same(sums[j], sum(column.data(), x.rows)) ||
        !same(extremes[j], (greatest ? maximum<T> : minimum<T>)(column.data(), x.rows)) ||
        rows[j] != row || !same(located[j], column[row])) {
      return false;
    }
  }
  return true;
}

}  // namespace

TEST_CASE_TEMPLATE("each column folds as it would alone", T, ARITHMETIC_TYPES) {
  on_every_target([] {
    for (const int64_t columns : {fewest_columns, int64_t{17}, int64_t{47}, most_columns - 1}) {
      for (const int64_t rows : {1, 2, 9, 10, 30}) {
        INFO(rows, "x", columns);
        const int64_t pitch = columns + 3;
        const Buffer<T> x({rows * pitch, 1, Store::cached}, 5);
        sprinkle(x, rows * pitch, pitch);
        CHECK(columns_are_right<T>({x.data(), rows, columns, pitch}, true));
        CHECK(columns_are_right<T>({&x[(rows - 1) * pitch], rows, columns, -pitch}, false));
      }
    }
  });
}

TEST_CASE("floats that overflow together do not spoil a column's sum") {
  constexpr float big = std::numeric_limits<float>::max();
  std::vector<float> x(std::size_t{8} * 20, 1);
  for (std::size_t row = 0; row < 8; ++row) x[row * 20 + 19] = row < 4 ? big : -big;
  on_every_target([&] {
    std::vector<double> sums(most_columns);
    sum_columns<float>(sums.data(), {x.data(), 8, 20, 20});
    CHECK(sums[18] == 8);
    CHECK(sums[19] == 0);
  });
}

TEST_CASE("the members of pairs are summed apart") {
  on_every_placement([](const Placement& at) {
    const Buffer<double> x({2 * at.n, at.offset, at.store}, 1);
    std::array<double, 2> expected{};
    for (int64_t i = 0; i < 2 * at.n; ++i) expected.at(i % 2) += x[i];
    CHECK(sum_pairs(x.data(), at.n) == expected);
  });
}

TEST_CASE_TEMPLATE("small integers add, and wrap", T, int8_t, int16_t) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    const Buffer<T> y(at, 2);
    const Buffer<T> out(at);
    add(out.data(), x.data(), y.data(), at.n, at.store);
    CHECK(out.first_mismatch([&](int64_t i) { return static_cast<T>(x[i] + y[i]); }) == -1);
  });
}

}  // namespace gpukit::simd::testing
