// A check that could not fail is an error.
#include <algorithm>

#include "declaring.hpp"
#include "gpukit/reference/elementwise.hpp"
#include "gpukit/reference/values.hpp"

using namespace gpukit;

namespace {

/// Kernel and reference both add `step` to state, or else write it to all of an output but a halo.
Workload stepping(Access access, float step, const Accuracy& accuracy) {
  return workload_with([=](Declaration& declaration) {
    const bool is_state = access == Access::in_out;
    auto* y =
        add<float>(declaration, access, "y", {9}, is_state ? uniform(1, 2) : Contents{}, accuracy);
    const auto work = [=](float* to) {
      for (int i = 1; i < 9; ++i) to[i] = is_state ? to[i] + step : step;
    };
    declaration.host_reference = [=](const HostMemory& host) { work(on(host, y)); };
    declaration.kernel = [=] { work(y); };
  });
}

Outcome outcome_of(const Workload& workload) { return run(workload.declare); }

}  // namespace

TEST_CASE("a tolerance that zeros or the untouched state would meet is an error") {
  CHECK(says(outcome_of(stepping(Access::out, 1e-3F, within(1e-2))), Status::error,
             "'y' cannot fail: zeros"));
  CHECK(says(outcome_of(stepping(Access::out, 5, within(0, 1))), Status::error, "zeros"));
  CHECK(
      says(outcome_of(stepping(Access::in_out, 1e-3F, within(1e-2))), Status::error, "untouched"));
  for (const Access access : {Access::out, Access::in_out}) {
    CHECK(outcome_of(stepping(access, 1, within(1e-2))).status == Status::passed);
    // There the zeros, or the start, are the right answer.
    CHECK(outcome_of(stepping(access, 0, within(1e-2))).status == Status::passed);
  }
}

TEST_CASE("at a drawn shape such a case is skipped") {
  PretendGpu device;
  Request request;
  request.spec.shape = {1};
  request.is_drawn = true;
  CHECK(says(run_case(stepping(Access::out, 1e-3F, within(1e-2)), request, device),
             Status::unsupported, "cannot fail"));
}

TEST_CASE("one draw whose answer happens to be near zero is no error") {
  const Outcome outcome = run([](Declaration& declaration) {
    auto* x = add<float>(declaration, Access::in, "x", {1});
    auto* y = add<float>(declaration, Access::out, "y", {1}, {}, within(1e-2));
    declaration.host_fill = [=, first = declaration.seed()](const HostMemory& host) {
      *on(host, x) = host.seed() == first ? 1e-3F : 1;
    };
    declaration.host_reference = [=](const HostMemory& host) { *on(host, y) = *on(host, x); };
    declaration.kernel = [=] { *y = *x; };
  });
  CHECK(outcome.status == Status::passed);
}

TEST_CASE("accept() must refuse zeros where the reference has another answer") {
  const Outcome outcome = run([](Declaration& declaration) {
    auto* keys = add<float>(declaration, Access::in_out, "keys", {99});
    declaration.operands[0].accepts = [=](const HostMemory& got, const HostMemory&) {
      return std::is_sorted(on(got, keys), on(got, keys) + 99);
    };
    declaration.host_reference = [=](const HostMemory& host) {
      std::sort(on(host, keys), on(host, keys) + 99);
    };
    declaration.kernel = [=] { std::sort(keys, keys + 99); };
  });
  CHECK(says(outcome, Status::error, "'keys' cannot fail: zeros"));
}

TEST_CASE("so must a formula") {
  for (const double scale : {1., 1e9}) {
    const Outcome outcome = run([=](Declaration& declaration) {
      auto* x = add<float>(declaration, Access::in, "x", {99});
      auto* y = add<float>(declaration, Access::out, "y", {99});
      declaration.expectation =
          elementwise(reference::within_ulp<float, 1>(
                          4, [](auto v) { return v; }, [=](auto) { return scale; }),
                      reference::ordinary_values(DType::f32, 1));
      declaration.kernel = [=] { std::copy_n(x, 99, y); };
    });
    CHECK(outcome.status == (scale == 1 ? Status::passed : Status::error));
  }
}
