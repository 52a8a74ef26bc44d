// Targets, fills, copies and element-wise arithmetic.
#include <array>

#include "gpukit/core/error.hpp"
#include "support.hpp"

namespace gpukit::simd::testing {

TEST_CASE("the best target is in use until another is selected") {
  CHECK(current_target() == supported_targets().front());
  on_every_target([previous = std::string()]() mutable {
    CHECK(current_target() != previous);
    previous = current_target();
  });
}

TEST_CASE("a target's name may be in upper case") {
  std::string name = supported_targets().front();
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  CHECK_NOTHROW(select_target(name));
}

TEST_CASE("an unknown target is refused with the choices") {
  CHECK_THROWS_WITH_AS(select_target("mmx"), doctest::Contains(supported_targets().back().c_str()),
                       InputError);
}

TEST_CASE("stores stream only above the threshold") {
  const int64_t threshold = streaming_threshold();
  CHECK(threshold >= 1 << 16);
  set_streaming_threshold(100);
  CHECK(store_for(100, 1) == Store::cached);
  CHECK(store_for(101, 1) == Store::streaming);
  set_streaming_threshold(threshold);
}

TEST_CASE("an output is right whether it lies just past its inputs in a page, or just before") {
  constexpr int64_t page = 1024;
  on_every_target([] {
    for (const int64_t n : {513, 1000, 1024}) {
      for (const int64_t shift : {-48, -1, 1, 16, 35}) {
        INFO(n, " elements, shifted by ", shift);
        const Buffer<float> all({5 * page, 0, Store::cached}, 1);
        const int64_t out = 3 * page + shift;
        const auto before = [](int64_t i) { return sample<float>(i, 1); };
        add(&all[out], &all[0], &all[page], n, Store::cached);
        add(&all[out], &all[out], &all[0], n, Store::cached);
        CHECK(all.first_mismatch([&](int64_t i) {
          return i < out || i >= out + n ? before(i) : 2 * before(i - out) + before(i - out + page);
        }) == -1);
      }
    }
  });
}

TEST_CASE("advice on huge pages leaves the contents alone") {
  std::vector<uint8_t> bytes(5 << 20, 7);
  advise_huge_pages(bytes.data() + 1, 4 << 20);
  advise_huge_pages(nullptr, 0);
  CHECK(std::count(bytes.begin(), bytes.end(), 7) == 5 << 20);
}

TEST_CASE("fill repeats an element of any size, however it is aligned") {
  const std::array<uint8_t, 16> element{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  on_every_placement([&](const Placement& at) {
    for (const int size : {1, 2, 4, 8, 16}) {
      const Buffer<uint8_t> out({at.n * size, at.offset * 4 + at.n % 2, at.store});
      fill_bytes(out.data(), at.n, element.data(), size, at.store);
      CHECK(out.first_mismatch([&](int64_t i) { return element[i % size]; }) == -1);
    }
  });
}

TEST_CASE("copy moves bytes between any alignments") {
  on_every_placement([](const Placement& at) {
    const Buffer<uint8_t> in({at.n, 5, at.store}, 1);
    const Buffer<uint8_t> out(at);
    copy(out.data(), in.data(), at.n, at.store);
    CHECK(out.first_mismatch([&](int64_t i) { return in[i]; }) == -1);
  });
}

TEST_CASE_TEMPLATE("transpose turns whole and partial squares, and leaves the padding", T,
                   REAL_TYPES) {
  on_every_target([] {
    constexpr int64_t size = sizeof(T);
    for (int64_t rows = 0; rows <= 9; ++rows) {
      for (int64_t columns = 0; columns <= 9; ++columns) {
        std::array<std::array<T, 11>, 10> in{};
        std::array<std::array<T, 10>, 10> out{};
        auto expected = out;
        for (int64_t i = 0; i < rows; ++i) {
          for (int64_t j = 0; j < columns; ++j)
            expected[i][j] = in[j][i] = static_cast<T>(1 + 10 * i + j);
        }
        transpose({reinterpret_cast<char*>(&out), 10 * size},
                  {reinterpret_cast<char*>(&in), 11 * size}, rows, columns, size);
        REQUIRE(out == expected);
      }
    }
  });
}

TEST_CASE_TEMPLATE("iota rounds or wraps each index once", T, ARITHMETIC_TYPES) {
  on_every_placement([](const Placement& at) {
    for (const int64_t first : {-5LL, (1LL << 24) - 9, (1LL << 31) - 100, (1LL << 53) - 9}) {
      const Buffer<T> out(at);
      iota(out.data(), at.n, first, at.store);
      CHECK(out.first_mismatch([&](int64_t i) { return static_cast<T>(first + i); }) == -1);
    }
  });
}

TEST_CASE_TEMPLATE("arithmetic matches a plain loop", T, ARITHMETIC_TYPES) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    const Buffer<T> y({at.n, 2, at.store}, 2);
    const Buffer<T> z(at, 3);
    const Buffer<T> out(at);
    const T alpha = -3;
    const auto holds = [&](const std::function<Exact<T>(Exact<T>, Exact<T>, Exact<T>)>& formula) {
      return out.first_mismatch([&](int64_t i) {
        return static_cast<T>(formula(exact(x[i]), exact(y[i]), exact(z[i])));
      }) == -1;
    };
    scale(out.data(), x.data(), at.n, alpha, at.store);
    CHECK(holds([&](auto a, auto, auto) { return exact(alpha) * a; }));
    offset(out.data(), x.data(), at.n, alpha, at.store);
    CHECK(holds([&](auto a, auto, auto) { return a + exact(alpha); }));
    add(out.data(), x.data(), y.data(), at.n, at.store);
    CHECK(holds([](auto a, auto b, auto) { return a + b; }));
    multiply(out.data(), x.data(), y.data(), at.n, at.store);
    CHECK(holds([](auto a, auto b, auto) { return a * b; }));
    triad(out.data(), x.data(), y.data(), at.n, alpha, at.store);
    CHECK(holds([&](auto a, auto b, auto) { return a + exact(alpha) * b; }));
    fma(out.data(), x.data(), y.data(), z.data(), at.n, at.store);
    CHECK(holds([](auto a, auto b, auto c) { return a + b * c; }));
  });
}

TEST_CASE_TEMPLATE("an operation in place visits each element once", T, REAL_TYPES) {
  on_every_placement([](const Placement& at) {
    const Buffer<T> x(at, 1);
    offset<T>(x.data(), x.data(), at.n, 1, at.store);
    CHECK(x.first_mismatch([](int64_t i) { return sample<T>(i, 1) + 1; }) == -1);
  });
}

}  // namespace gpukit::simd::testing
