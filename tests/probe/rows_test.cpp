// How a table's row is drawn, judged and explained.
#include "workloads/probe/rows.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "../harness/declaring.hpp"
#include "workloads/probe/special_functions.hpp"

namespace gpukit::tables {
namespace {

Outcome checked(void (*check)(Probe&, int), int since = 0, std::optional<Sampling> sampling = {}) {
  PretendGpu device;
  device.backend.is_gpu = false;
  const Workload workload =
      workload_of({"check.some", "", 100, 40000, {{"serial", {{"row", since, check}}}}});
  Request request;
  request.spec = parse_case_id("check.some/serial/i32/100/plain/op=row/draws=64", {workload.info});
  request.sampling = sampling;
  return run_case(workload, request, device);
}

void right(Probe& probe, int /*which*/) { probe.expect("n", probe.n, probe.n); }

TEST_CASE("a row is drawn at no element, at one and at the most, from the smallest up") {
  static std::vector<int> sizes;
  const Outcome outcome = checked([](Probe& probe, int which) {
    sizes.push_back(probe.n);
    right(probe, which);
  });
  CHECK(outcome.status == Status::passed);
  CHECK(outcome.validation->checked == 64);
  CHECK(std::ranges::is_sorted(sizes));
  CHECK((sizes.front() == 0 && sizes.back() == 100 && std::ranges::count(sizes, 1) > 0));
}

TEST_CASE("a failure names its smallest draw and that draw's arguments") {
  const Outcome outcome = checked([](Probe& probe, int) {
    probe.expect("out", filled(probe.n, probe.pick("value", 7, 7)), filled(probe.n, 8));
  });
  CHECK(says(outcome, Status::wrong, "got 7, expected 8, tolerance 0 (with n = 1, value = 7)"));
}

TEST_CASE("a write beside an array, or to an input, is wrong") {
  const auto overrun = [](Probe& probe, int which) {
    probe.put<int>(filled(probe.n))[probe.n] = 0;
    right(probe, which);
  };
  const auto changed_input = [](Probe& probe, int which) {
    probe.put<int>(filled(1))[0] = 0;
    right(probe, which);
  };
  CHECK(says(checked(overrun), Status::wrong, "canary check failed"));
  CHECK(says(checked(changed_input), Status::wrong, "input check failed"));
}

TEST_CASE("NaN is within no slack, and a row that compares nothing is an error") {
  const auto not_a_number = [](Probe& probe, int) { probe.expect("out", {NAN}, {1}, {1, 1}); };
  CHECK(checked(not_a_number).status == Status::wrong);
  CHECK(says(checked([](Probe&, int) {}), Status::error, "compared nothing"));
}

TEST_CASE("a known defect is still wrong, and hides no other fault") {
  static int other_fault_at = -1;
  const auto row = [](Probe& probe, int) {
    probe.expect("out", probe.n == 1 || probe.n == other_fault_at, 0);
    if (probe.n <= 1) probe.blame({"one is wrong", ""});
  };
  CHECK(says(checked(row), Status::wrong, "with no known fix: one is wrong"));
  other_fault_at = 100;
  const Outcome outcome = checked(row);
  CHECK(says(outcome, Status::wrong, "n = 100"));
  CHECK(!outcome.known_defect);
}

TEST_CASE("a row that this Kokkos lacks is unsupported, and so is timing one") {
  CHECK(says(checked(right, 40300), Status::unsupported, "row needs Kokkos 4.3.00"));
  CHECK(says(checked(right, 0, Sampling{}), Status::unsupported, "right, but not timed"));
}

TEST_CASE("drawn values fit their type, and reach both of its ends") {
  PretendGpu device;
  device.backend.is_gpu = false;
  for (const DType dtype : {DType::i8, DType::u16, DType::i64, DType::u64, DType::f32}) {
    std::set<Number> seen;
    for (int seed = 0; seed < 40; ++seed) {
      Probe probe(device, seed, 50);
      const Numbers values = probe.any("x", probe.n, dtype);
      CHECK(probe.get(probe.put(dtype, values)) == values);
      seen.insert(values.begin(), values.end());
    }
    CHECK((*seen.begin() == lowest_of(dtype) && *seen.rbegin() == highest_of(dtype)));
  }
}

#ifdef __cpp_lib_math_special_functions
TEST_CASE("on the real axis the special functions are the standard library's") {
  const auto agrees = [](special::Complex got, double expected, double scale) {
    return std::abs(got - expected) < 1e-11 * scale;
  };
  for (const double x : {0.125, 1.5, 9.0, 40.0}) {
    CHECK(agrees(special::erf(x), std::erf(x), 1));
    CHECK(agrees(special::expint1(x), -std::expint(-x), -std::expint(-x)));
    for (const int order : {0, 1}) {
      const double i = std::cyl_bessel_i(order, x), k = std::cyl_bessel_k(order, x);
      CHECK(agrees(special::bessel_j(order, x), std::cyl_bessel_j(order, x), 1));
      CHECK(agrees(special::bessel_y(order, x), std::cyl_neumann(order, x), 1));
      CHECK(agrees(special::bessel_i(order, x), i, i));
      CHECK(agrees(special::bessel_k(order, x), k, k));
    }
  }
}
#endif

}  // namespace
}  // namespace gpukit::tables
