// Named operands and serial references, on a pretend GPU.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "declaring.hpp"
#include "gpukit/harness/footprint.hpp"
#include "gpukit/harness/layout.hpp"

using namespace gpukit;

namespace {

/// An output of two elements, whose last the reference and the kernel each set to a value.
template <class T>
Outcome judge(T expected, T got, const Accuracy& accuracy) {
  // Beyond every tolerance here, so that zeros would not pass.
  T anchor(100);
  if constexpr (std::is_same_v<T, float>) anchor = INFINITY;
  return run([=](Declaration& declaration) {
    T* out = add<T>(declaration, Access::out, "out", {2}, {}, accuracy);
    declaration.host_reference = [=](const HostMemory& host) {
      on(host, out)[0] = anchor;
      on(host, out)[1] = expected;
    };
    declaration.kernel = [=] {
      out[0] = anchor;
      out[1] = got;
    };
  });
}

}  // namespace

TEST_CASE("no call of a sort sees sorted keys, at any size, in any round") {
  for (const std::int64_t n : {12, 13, 100, 1000, 20000}) {
    for (const int mode : {0, 1, 2, 3}) {
      int calls = 0;
      int sorted = 0;
      const auto declare = [&](Declaration& declaration) {
        auto* keys = add<double>(declaration, Access::in_out, "keys", {n}, uniform(0, 1));
        declaration.host_reference = [=](const HostMemory& host) {
          std::sort(on(host, keys), on(host, keys) + n);
        };
        declaration.kernel = [&, keys] {
          ++calls;
          sorted += std::is_sorted(keys, keys + n) ? 1 : 0;
          std::sort(keys, keys + n);
        };
      };
      const Outcome outcome = run(declare, Sampling{.budget_s = 2e-3}, mode % 2 == 0, mode < 2);
      REQUIRE(outcome.status == Status::passed);
      CHECK(calls >= outcome.round->batch * std::ssize(outcome.round->samples_s));
      CHECK(sorted == 0);
    }
  }
}

TEST_CASE("an output with a start value has it in every call, unless calls are repeatable") {
  for (const bool is_repeatable : {false, true}) {
    int most = 0;
    const auto declare = [&](Declaration& declaration) {
      int* count = add<int>(declaration, Access::out, "count", {1}, uniform(0, 1));
      declaration.is_repeatable = is_repeatable;
      declaration.host_reference = [=](const HostMemory& host) { ++*on(host, count); };
      declaration.kernel = [&, count] { most = std::max(most, ++*count); };
    };
    CHECK(run(declare, Sampling{.budget_s = 1e-3}).status == Status::passed);
    CHECK((most > 1) == is_repeatable);
  }
}

TEST_CASE("each tolerance accepts up to its limit, and no further") {
  const auto passes = [](auto expected, auto got, const Accuracy& accuracy) {
    const Status status = judge(expected, got, accuracy).status;
    REQUIRE((status == Status::passed || status == Status::wrong));
    return status == Status::passed;
  };
  const float gap = 0x1p-23F;
  CHECK(passes(0.F, -0.F, exact()));
  CHECK_FALSE(passes(1.F, 1 + gap, exact()));
  CHECK(passes(1.F, 1 + 2 * gap, ulp(2)));
  CHECK_FALSE(passes(1.F, 1 + 3 * gap, ulp(2)));
  CHECK(passes(0.F, 2 * gap, ulp(2, 1)));
  CHECK_FALSE(passes(0.F, 3 * gap, ulp(2, 1)));
  CHECK(passes(8., 11., within(1, 0.25)));
  CHECK_FALSE(passes(8., 11.01, within(1, 0.25)));
  CHECK(passes(NAN, -NAN, exact()));
  CHECK_FALSE(passes(1.F, NAN, within(1e30)));
  CHECK_FALSE(passes(NAN, 1.F, within(1e30)));
  CHECK(passes(INFINITY, INFINITY, ulp(4)));
  CHECK_FALSE(passes(INFINITY, 3e38F, within(0, 1)));
  CHECK_FALSE(passes(7, 8, ulp(4)));
  CHECK(passes(-1, 0, within(1)));
  CHECK_FALSE(passes(std::int64_t{1} << 60, (std::int64_t{1} << 60) + 1, exact()));
  using Complex = std::complex<float>;
  CHECK(passes(Complex(1, 0), Complex(1, gap), ulp(1)));
  CHECK_FALSE(passes(Complex(1, 0), Complex(1, 2 * gap), ulp(1)));
  CHECK_THROWS_AS(within(INFINITY), Error);
  CHECK_THROWS_AS(ulp(NAN), Error);
}

TEST_CASE("a byte that is never written shows, even if its right value is the poison") {
  for (int right = 0; right < 256; ++right) {
    for (const bool writes : {false, true}) {
      const Outcome outcome = run([=](Declaration& declaration) {
        auto* out = add<std::uint8_t>(declaration, Access::out, "out", {1});
        declaration.host_reference = [=](const HostMemory& host) { *on(host, out) = right; };
        declaration.kernel = [=] { *out = writes ? right : *out; };
      });
      CHECK(outcome.status == (writes ? Status::passed : Status::wrong));
    }
  }
}

TEST_CASE("a fault of the reference is an error, and is not blamed on the kernel") {
  const auto with_reference = [](const std::function<void(float* x, float* out)>& reference) {
    return run([&](Declaration& declaration) {
      auto* x = add<float>(declaration, Access::in, "x", {4});
      auto* out = add<float>(declaration, Access::out, "out", {4});
      declaration.host_reference = [=](const HostMemory& host) {
        reference(on(host, x), on(host, out));
      };
      declaration.kernel = [=] { std::copy_n(x, 4, out); };
    });
  };
  CHECK(says(with_reference([](auto*, auto*) {}), Status::error, "leaves 'out' unwritten"));
  CHECK(says(with_reference([](auto* x, auto* out) { std::copy_n(x - 1, 5, out); }), Status::error,
             "writes outside 'out'"));
  CHECK(with_reference([](auto* x, auto* out) { std::swap_ranges(x, x + 4, out); }).status ==
        Status::passed);
}

TEST_CASE("an unchecked case never passes, but must still keep to its operands") {
  for (const int at : {3, 4}) {
    const Outcome outcome = run([=](Declaration& declaration) {
      auto* out = add<float>(declaration, Access::out, "out", {4});
      declaration.is_unchecked = true;
      declaration.kernel = [=] { out[at] = 1; };
    });
    CHECK(outcome.status == (at == 3 ? Status::unchecked : Status::wrong));
    CHECK(outcome.validation.has_value() == (at == 4));
  }
}

TEST_CASE("a changed input is named with its position") {
  const Outcome outcome = run([](Declaration& declaration) {
    auto* x = add<int>(declaration, Access::in, "cells", {2, 3, 4}, uniform(5, 6));
    declaration.is_unchecked = true;
    declaration.kernel = [=] { x[12 + 8 + 3] = 9; };
  });
  CHECK(says(outcome, Status::wrong, "cells(1, 2, 3): got 9, expected 5"));
  CHECK(outcome.validation->first_mismatch->operand == "cells");
  CHECK(outcome.validation->first_mismatch->position == Extents{1, 2, 3});
}

TEST_CASE("a declaration that is at fault says how") {
  struct Padded {
    char tag;
    double value;
  };
  using Declare = std::function<void(Declaration&)>;
  const auto outcome_of = [](const Declare& more) {
    return run([&](Declaration& declaration) {
      auto* out = add<float>(declaration, Access::out, "out", {1});
      declaration.host_reference = [=](const HostMemory& host) { *on(host, out) = 1; };
      declaration.kernel = [=] { *out = 1; };
      more(declaration);
    });
  };
  const std::pair<const char*, Declare> faults[] = {
      {"another operand", [](auto& d) { add<int>(d, Access::in, "out", {1}); }},
      {"letters", [](auto& d) { add<int>(d, Access::in, "../x", {1}); }},
      {"extent -1", [](auto& d) { add<int>(d, Access::in, "x", {-1}); }},
      {"GiB", [](auto& d) { add<int>(d, Access::in, "x", {1 << 30}); }},
      {"holds no i32", [](auto& d) { add<int>(d, Access::in, "x", {1}, uniform(0.2, 0.8)); }},
      {"contents of 'x'", [](auto& d) { add<Padded>(d, Access::in, "x", {1}); }},
      {"name the members", [](auto& d) { add<Padded>(d, Access::out, "x", {1}); }},
      {"one of reference()", [](auto& d) { d.is_unchecked = true; }},
      {"does not list", [](auto& d) { d.variants = {variant_named("lost")}; }},
      {"overlap",
       [](auto& d) {
         d.add_operand(Access::in, "x",
                       {element_type_of<int>(), {3, 3}, StorageOrder::strided, {2, 1}}, {}, {});
       }},
  };
  for (const auto& fault : faults)
    CHECK(says(outcome_of(fault.second), Status::error, fault.first));
  CHECK(
      says(outcome_of([](auto& d) { add<std::int8_t>(d, Access::in, "x", {1}, uniform(0, 999)); }),
           Status::unsupported, "i8 cannot hold"));
}

TEST_CASE("distributions keep to their range and moments in every dtype") {
  constexpr std::int64_t n = 20000;
  for (const DType dtype : all_values<DType>()) {
    std::vector<std::byte> memory(n * size_of(dtype));
    const auto draw = [&](const Contents& contents) {
      contents.write({reference::dense_placement({n}), size_of(dtype), memory.data()},
                     {dtype, size_of(dtype)}, 1);
      std::vector<double> values(n * reference::lane_count(dtype));
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = reference::load_lane(&memory[i * size_of(reference::lane_type(dtype))], dtype);
      }
      std::sort(values.begin(), values.end());
      return values;
    };
    const std::vector<double> even = draw(uniform(3, 11));
    CHECK(even.front() >= 3);
    CHECK(even.front() < 3.1);
    CHECK(even.back() >= 10);
    CHECK(even.back() < 11);
    if (!reference::is_floating(dtype)) continue;
    const std::vector<double> bell = draw(normal(5, 2));
    CHECK(std::abs(bell[bell.size() / 2] - 5) < 0.1);
    CHECK(std::abs(bell[bell.size() * 8413 / 10000] - 7) < 0.1);
  }
}

TEST_CASE("in any order of strides, a write to a gap shows and one to an element does not") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 200; ++trial) {
    ViewForm form{element_type_of<std::int16_t>(), Extents(random() % 5), StorageOrder::strided};
    std::vector<std::size_t> order(form.shape.size());
    for (std::size_t d = 0; d < order.size(); ++d) order[d] = d;
    std::shuffle(order.begin(), order.end(), random);
    form.strides = form.shape;
    std::int64_t reach = 1;
    for (const std::size_t d : order) {
      form.shape[d] = 1 + random() % 3;
      form.strides[d] = reach + random() % 3;
      reach += (form.shape[d] - 1) * form.strides[d];
    }
    const reference::Placement placement = place(form, Layout::contiguous, 0);
    std::vector<std::int16_t> memory(placement.span);
    const reference::Storage storage{DType::i16, placement,
                                     reinterpret_cast<std::byte*>(memory.data())};
    write_canaries(storage, 0, reference::Padding::poisoned);
    const std::int64_t count = reference::element_count(form.shape);
    CHECK(std::ranges::count(memory, 0) == count);
    for (std::int64_t i = 0; i < count; ++i) CHECK(memory[offset_of(placement, i)] == 0);
    const std::int64_t at = placement.origin - 1 + random() % (reach + 2);
    const bool is_gap = memory[at] != 0;
    memory[at] = 5;
    CHECK(check_canaries(storage, 0, reference::Padding::poisoned).mismatches == (is_gap ? 1 : 0));
  }
}

TEST_CASE("the working set is the cache lines that are touched") {
  const BackendInfo backend;
  const auto working_set = [&](const Extents& shape, Layout layout, const Extents& strides = {}) {
    Request request;
    request.spec.layout = layout;
    Declaration declaration(request, backend);
    declaration.add_operand(
        Access::in, "x", {element_type_of<float>(), shape, StorageOrder::strided, strides}, {}, {});
    CHECK(movement_of(declaration).read == 4 * reference::element_count(shape));
    return movement_of(declaration).working_set;
  };
  CHECK(working_set({8192}, Layout::contiguous) == 32768);
  CHECK(working_set({8192}, Layout::strided) == 65536 - 4);
  CHECK(working_set({10, 64}, Layout::pitched) == 10 * 256);
  CHECK(working_set({100}, Layout::contiguous, {1000}) == 100 * 64);
}

TEST_CASE("what NaN would hide shows in a later call") {
  using Slip = std::function<void(float* out, float* work)>;
  const auto outcome_of = [](const Slip& slip) {
    return run([&](Declaration& declaration) {
      auto* work = add<float>(declaration, Access::scratch, "work", {1});
      auto* out = add<float>(declaration, Access::out, "out", {2}, {}, ulp(4, 1));
      declaration.host_reference = [=](const HostMemory& host) { *on(host, out) = 2; };
      declaration.kernel = [=] { slip(out, work); };
    });
  };
  CHECK(outcome_of([](auto* out, auto*) { *out = 2; }).status == Status::passed);
  CHECK(says(outcome_of([](auto* out, auto*) { out[1] += (*out = 2) * 1e-20F; }), Status::wrong,
             "untouched check failed at index 1"));
  for (const Slip& slip : {Slip([](auto* out, auto* work) { *out = std::fmax(*work, 2.F); }),
                           Slip([](auto* out, auto* work) { *out = std::fmin(*work, 2.F); }),
                           Slip([](auto* out, auto*) { *out = std::fmax(*out, 2.F); })}) {
    CHECK(says(outcome_of(slip), Status::wrong, "out(0)"));
  }
}

TEST_CASE("host code that writes to the kernel's own memory is an error") {
  for (const bool in_fill : {false, true}) {
    const auto declare = [=](Declaration& declaration) {
      auto* x = add<float>(declaration, Access::in_out, "x", {4});
      declaration.host_reference = declaration.host_fill = [](const HostMemory&) {};
      (in_fill ? declaration.host_fill : declaration.host_reference) = [=](auto&) { x[2] = 3; };
      declaration.kernel = [=] { x[2] = 3; };
    };
    CHECK(says(run(declare, {}, false), Status::error, "should write to host(x)"));
  }
}

TEST_CASE("a bool holds only 0 and 1, and an unchecked kernel's bytes are its working set") {
  int largest = 0;
  const Outcome outcome = run([&](Declaration& declaration) {
    auto* mask = reinterpret_cast<std::uint8_t*>(add<bool>(declaration, Access::in, "mask", {99}));
    declaration.is_unchecked = true;
    declaration.bytes = {1 << 20, 0};
    declaration.kernel = [&, mask] { largest = *std::max_element(mask, mask + 99); };
  });
  CHECK(largest == 1);
  CHECK(outcome.execution->working_set_bytes == 1 << 20);
}
