// Reductions of matrices against those of one line, and the kernels for complex numbers.
#include <array>
#include <cmath>

#include "support.hpp"

namespace gpukit::simd::testing {
namespace {

/// Few distinct values, so that there are ties. Some lines of reals hold NaN, or only zeros.
template <class T>
void sprinkle(T& x, int64_t line, uint64_t bits, [[maybe_unused]] bool with_nan) {
  if (line % 3 == 0) x = static_cast<T>(bits % 3);
  if constexpr (is_real<T>) {
    if (line % 7 == 1) x = bits % 4 == 0 ? T{0} : -T{0};
    if (line % 7 == 2 && bits % 5 == 0 && with_nan) x = nan<T>;
  }
}

template <class T>
bool same(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

constexpr int64_t guard = 16;

/// Room for a kernel's results, with elements after them that it must leave alone.
template <class T>
struct Guarded {
  explicit Guarded(int64_t count) : all(count + guard, T{77}) {}
  bool is_guard_intact() const { return std::count(all.end() - guard, all.end(), T{77}) == guard; }
  std::vector<T> all;
};

template <class T>
bool columns_are_right(const Matrix<T>& x, bool greatest) {
  Guarded<Wide<T>> sums(x.columns);
  Guarded<T> extremes(x.columns);
  Guarded<T> located(x.columns);
  Guarded<RowNumber<T>> rows(x.columns);
  sum_columns(sums.all.data(), x);
  extreme_of_columns(extremes.all.data(), x, greatest);
  locate_in_columns(located.all.data(), rows.all.data(), x, greatest);
  std::vector<T> column(x.rows);
  for (int64_t j = 0; j < x.columns; ++j) {
    for (int64_t i = 0; i < x.rows; ++i) column[i] = x.first[i * x.pitch + j];
    const int64_t row = (greatest ? argmax<T> : argmin<T>)(column.data(), x.rows);
    if (!same(sums.all[j], sum(column.data(), x.rows)) ||
        !same(extremes.all[j], (greatest ? maximum<T> : minimum<T>)(column.data(), x.rows)) ||
        rows.all[j] != row || !same(located.all[j], column[row])) {
      return false;
    }
  }
  return sums.is_guard_intact() && extremes.is_guard_intact() && located.is_guard_intact() &&
         rows.is_guard_intact();
}

template <class T>
bool rows_are_right(const Matrix<T>& x, bool greatest) {
  Guarded<Wide<T>> sums(x.rows);
  Guarded<T> extremes(x.rows);
  Guarded<int64_t> columns(x.rows);
  sum_rows(sums.all.data(), x);
  extreme_of_rows(extremes.all.data(), x, greatest);
  locate_in_rows(columns.all.data(), x, greatest);
  for (int64_t i = 0; i < x.rows; ++i) {
    const T* row = x.first + i * x.pitch;
    if (!same(sums.all[i], sum(row, x.columns)) ||
        !same(extremes.all[i], (greatest ? maximum<T> : minimum<T>)(row, x.columns)) ||
        columns.all[i] != (greatest ? argmax<T> : argmin<T>)(row, x.columns)) {
      return false;
    }
  }
  return sums.is_guard_intact() && extremes.is_guard_intact() && columns.is_guard_intact();
}

/// Tries both orders and both signs of the pitch. One NaN sends a whole matrix to the slower
/// kernels, so each is tried without any too.
template <class T>
void check_matrices(int64_t rows, int64_t columns, bool by_rows) {
  INFO(rows, "x", columns);
  const auto are_right = by_rows ? rows_are_right<T> : columns_are_right<T>;
  const int64_t pitch = columns + 3;
  const Buffer<T> x({rows * pitch, 1, Store::cached}, 5);
  for (const bool with_nan : {false, true}) {
    CAPTURE(with_nan);
    for (int64_t i = 0; i < rows * pitch; ++i) {
      sprinkle(x[i], by_rows ? i / pitch : i % pitch, scramble(i), with_nan);
    }
    CHECK(are_right({x.data(), rows, columns, pitch}, true));
    CHECK(are_right({&x[(rows - 1) * pitch], rows, columns, -pitch}, false));
  }
}

}  // namespace

TEST_CASE_TEMPLATE("each column folds as it would alone", T, ARITHMETIC_TYPES) {
  on_every_target([] {
    for (const int64_t columns : {16, 17, 47, 64, 143, 2047}) {
      for (const int64_t rows : {1, 2, 4, 9, 64, 65, 135}) check_matrices<T>(rows, columns, false);
    }
  });
}

TEST_CASE_TEMPLATE("each row folds as it would alone", T, ARITHMETIC_TYPES) {
  on_every_target([] {
    for (const int64_t rows : {1, 3, 4, 7, 16}) {
      for (const int64_t columns : {16, 17, 31, 64, 79, 256, 1024, 1025, 1043, 4100, 16400}) {
        check_matrices<T>(rows, columns, true);
      }
    }
    check_matrices<T>(131, 20, true);
  });
}

TEST_CASE_TEMPLATE("a lone NaN, infinity or zero counts wherever it lies", T, REAL_TYPES) {
  constexpr int64_t rows = 6;
  constexpr int64_t columns = 83;
  on_every_target([] {
    const std::array<T, 2> pairs[] = {
        {1, nan<T>}, {-infinity<T>, infinity<T>}, {T{-0.0}, 0}, {0, T{-0.0}}};
    for (const std::array<T, 2>& pair : pairs) {
      const T usual = pair[0];
      const T lone = pair[1];
      for (int64_t place = 0; place < rows * columns; place += 5) {
        INFO(lone, " among ", usual, " at ", place);
        std::vector<T> x(rows * columns, usual);
        x[place] = lone;
        for (const bool greatest : {false, true}) {
          REQUIRE(rows_are_right<T>({x.data(), rows, columns, columns}, greatest));
          REQUIRE(columns_are_right<T>({x.data(), rows, columns, columns}, greatest));
        }
      }
    }
  });
}

TEST_CASE("floats that overflow together do not spoil a column's sum") {
  constexpr float big = std::numeric_limits<float>::max();
  std::vector<float> x(std::size_t{8} * 20, 1);
  for (std::size_t row = 0; row < 8; ++row) x[row * 20 + 19] = row < 4 ? big : -big;
  on_every_target([&] {
    std::vector<double> sums(20);
    sum_columns<float>(sums.data(), {x.data(), 8, 20, 20});
    CHECK(sums[18] == 8);
    CHECK(sums[19] == 0);
  });
}

TEST_CASE("a row's sum may exceed a float, though no lane of its vectors does") {
  constexpr float big = 0x1p125F;
  std::vector<float> x(std::size_t{4} * 16, 0);
  std::fill_n(x.begin(), 16, big);
  std::fill_n(x.begin() + 16, 16, -big);
  on_every_target([&] {
    std::vector<double> sums(4);
    sum_rows<float>(sums.data(), {x.data(), 4, 16, 16});
    CHECK(sums == std::vector<double>{0x1p129, -0x1p129, 0, 0});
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
